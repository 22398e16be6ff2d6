use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float32Array, RecordBatch, StringArray, TimestampSecondArray};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use itertools::Itertools;
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::support::*;

const CSV: &str = "Time,Suction Temp (°F),Run Status\n2026-07-13 00:00,50.5,On\n2026-07-13 00:01,59,Off\n";

fn batch() -> RecordBatch {
    let columns: [(_, ArrayRef); 3] = [
        ("Time", Arc::new(TimestampSecondArray::from(vec![1_783_900_800, 1_783_900_860]))),
        ("Suction Temp (°F)", Arc::new(Float32Array::from(vec![50.5, 59.0]))),
        ("Run Status", Arc::new(BooleanArray::from(vec![true, false]))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Nothing here").unwrap();
    let sheet = workbook.add_worksheet().set_name("Trend").unwrap();
    sheet
        .write(1, 1, "Roof unit")
        .unwrap()
        .write_row(3, 1, ["Date", "Time", "Suction Temp (°F)", "Run Status"])
        .unwrap();
    for (minute, reading, is_on) in [(0, 50.5, true), (1, 59.0, false)] {
        let (date, time) =
            (ExcelDateTime::from_ymd(2026, 7, 13).unwrap(), ExcelDateTime::from_hms(0, minute, 0).unwrap());
        let row = 4 + u32::from(minute);
        sheet.write_with_format(row, 1, &date, &Format::new().set_num_format("m/d/yy")).unwrap();
        sheet.write_with_format(row, 2, &time, &Format::new().set_num_format("h:mm")).unwrap();
        sheet.write(row, 3, reading).unwrap().write(row, 4, is_on).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

/// One small table in every format.
pub(crate) fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    let batch = batch();
    let compressed = IpcWriteOptions::default().try_with_compression(Some(CompressionType::LZ4_FRAME)).unwrap();
    let mut ipc_file = FileWriter::try_new_with_options(Vec::new(), &batch.schema(), compressed).unwrap();
    let mut ipc_stream = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    ipc_file.write(&batch).and_then(|()| ipc_stream.write(&batch)).unwrap();
    let column = |index| CSV.lines().map(move |line| line.split(',').nth(index).unwrap());
    let texts = (0..3).map(|index| {
        (column(index).next().unwrap(), Arc::new(StringArray::from_iter_values(column(index).skip(1))) as _)
    });
    let objects = [
        r#"{"Time":"2026-07-13 00:00","Suction Temp (°F)":50.5,"Run Status":true}"#,
        r#"{"Run Status":"Off","Suction Temp (°F)":59,"Time":"2026-07-13 00:01","spare":null}"#,
    ];
    vec![
        ("CSV", CSV.into()),
        ("semicolons", CSV.replace(',', ";").replace('.', ",").into()),
        ("tabs", CSV.replace(',', "\t").replace('\n', "\r\n").into()),
        ("bars", CSV.replace(',', "|").replace('\n', "\r").into()),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(CSV).0.into()),
        ("UTF-16", format!("\u{feff}{CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("gzip", gzip(CSV)),
        ("JSON Lines", objects.join("\n").into()),
        ("JSON", format!("[\n{}]", objects.join(",")).into()),
        ("Parquet", parquet(&batch)),
        ("Parquet of text", parquet(&RecordBatch::try_from_iter(texts).unwrap())),
        ("Arrow file", ipc_file.into_inner().unwrap()),
        ("Arrow stream", ipc_stream.into_inner().unwrap()),
        ("workbook", workbook()),
    ]
}

#[test]
fn every_format_gives_the_same_table() {
    let berlin = "read.timezone = 'Europe/Berlin'";
    let expected = read(berlin, CSV);
    assert_eq!(times(&expected), ["2026-07-12T22:00:00Z", "2026-07-12T22:01:00Z"]);
    assert_readings(&expected, "suction_temp", &[10.2778, 15.0]);
    for (format, bytes) in every_format() {
        let found = reader(berlin).read(&[file("unit", bytes)]).and_then(|readings| readings.stacked());
        assert_eq!(found.map_err(|error| error.to_string()).as_ref(), Ok(&expected.table), "{format}");
    }
}

#[test]
fn the_choice_of_sheet_is_stated_and_can_be_changed() {
    assert_mentions(&read("", workbook()).report.warnings().concat(), &["only `Trend`", "--sheet"]);
    assert_eq!(read("read.sheet = 'trend'", workbook()).table.rows(), 2);
    assert_refused("read.sheet = 'Data'", workbook(), &["`Data`", "`Notes`, `Trend`"]);
}

#[test]
fn cut_and_foreign_files_are_refused() {
    let binary = every_format()
        .into_iter()
        .filter(|(format, _)| ["gzip", "Parquet", "Arrow stream", "workbook"].contains(format));
    for (_, bytes) in binary {
        assert_refused("", &bytes[..bytes.len() - 20], &[]);
    }
    assert_refused("", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0", &["not CSV"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(
        "",
        format!("{}\n{}\n", (0..5000).map(|it| format!("c{it}")).join(","), "1,".repeat(5000)),
        &["4096 columns"],
    );
    assert_refused(
        "",
        every_minute("x,y", ["1,2".to_owned(), format!("1,{}", "z".repeat(70_000))]),
        &["line 3", "bytes in a cell"],
    );
    assert_refused("", "z".repeat(3 << 20), &["line 1", "limit"]);
    let megabyte = vec![b'\n'; 1 << 20];
    assert_refused("", gzip(&megabyte).repeat(70), &["limit", "unpacked"]);
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..70).for_each(|_| archive.write_all(&megabyte).unwrap());
    assert_refused("", archive.finish().unwrap().into_inner(), &["limit", "unpacked"]);
}
