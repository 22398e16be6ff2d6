//! Bytes that can be read more than once, in memory if they are few and otherwise on disk.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use subcool_core::Result;
use tempfile::{NamedTempFile, TempPath};

pub(crate) const IN_MEMORY_BYTES: u64 = 32 << 20;
const ENCODING_SAMPLE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Memory(Bytes),
    File(PathBuf),
    Temporary(Arc<TempPath>),
}

pub(crate) enum Opened {
    Memory(Bytes),
    File(File),
}

impl Content {
    /// Copies a stream that can be read only once, and fails as soon as it passes `limit` bytes.
    pub(crate) fn copy_of(mut stream: impl Read, limit: u64) -> Result<Self> {
        let mut spool = Spool::new(limit);
        io::copy(&mut stream, &mut spool)?;
        spool.finish()
    }

    pub(crate) fn open(&self) -> Result<Opened> {
        Ok(match self {
            Self::Memory(bytes) => Opened::Memory(bytes.clone()),
            Self::File(path) => Opened::File(File::open(path)?),
            Self::Temporary(path) => Opened::File(File::open(&**path)?),
        })
    }

    pub(crate) fn reader(&self) -> Result<Box<dyn Read + Send>> {
        self.reader_from(0)
    }

    pub(crate) fn reader_from(&self, start: u64) -> Result<Box<dyn Read + Send>> {
        Ok(match self.open()? {
            Opened::Memory(bytes) => Box::new(Cursor::new(bytes.slice(bytes.len().min(start as usize)..))),
            Opened::File(mut file) => {
                file.seek(SeekFrom::Start(start))?;
                Box::new(file)
            }
        })
    }

    /// The content as UTF-8. A byte-order mark overrides the guess of its encoding.
    pub(crate) fn text_reader(&self) -> Result<Box<dyn Read + Send>> {
        let head = self.head(ENCODING_SAMPLE_BYTES)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&head, head.len() < ENCODING_SAMPLE_BYTES);
        let encoding = Some(detector.guess(None, Utf8Detection::Allow)).filter(|&guess| guess != encoding_rs::UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Ok(Box::new(decoder.build(self.reader()?)))
    }

    pub(crate) fn text(&self) -> Result<String> {
        crate::limits::check(self.size()?, IN_MEMORY_BYTES, "bytes in a file of settings")?;
        Ok(io::read_to_string(self.text_reader()?)?)
    }

    pub(crate) fn size(&self) -> Result<u64> {
        Ok(match self.open()? {
            Opened::Memory(bytes) => bytes.len() as u64,
            Opened::File(file) => file.metadata()?.len(),
        })
    }

    /// Up to `count` bytes from the start.
    pub(crate) fn head(&self, count: usize) -> Result<Bytes> {
        if let Self::Memory(bytes) = self {
            return Ok(bytes.slice(..count.min(bytes.len())));
        }
        let mut head = Vec::new();
        self.reader()?.take(count as u64).read_to_end(&mut head)?;
        Ok(head.into())
    }
}

/// Collects written bytes as a [`Content`].
pub(crate) struct Spool {
    memory: Vec<u8>,
    file: Option<BufWriter<NamedTempFile>>,
    written: u64,
    limit: u64,
}

impl Spool {
    pub(crate) fn new(limit: u64) -> Self {
        Self { memory: Vec::new(), file: None, written: 0, limit }
    }

    pub(crate) fn finish(self) -> Result<Content> {
        let Some(file) = self.file else { return Ok(Content::Memory(self.memory.into())) };
        Ok(Content::Temporary(Arc::new(file.into_inner().map_err(|it| it.into_error())?.into_temp_path())))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        crate::limits::check(self.written, self.limit, "bytes, once unpacked")
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
        if self.file.is_none() && self.written > IN_MEMORY_BYTES {
            self.file.insert(BufWriter::new(NamedTempFile::new()?)).write_all(&std::mem::take(&mut self.memory))?;
        }
        match &mut self.file {
            Some(file) => file.write_all(bytes)?,
            None => self.memory.extend_from_slice(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
