use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};
use tonic::transport::server::Connected;

/// The time that a client has for its TLS handshake, and again for the first bytes of its protocol.
pub(super) const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

/// The length of HTTP/2's preface. A request in HTTP/1.1 is longer.
const GREETING_BYTES: usize = 24;

/// A connection on which nothing moves for this long is closed. gRPC's pings keep a sound one open.
const IDLE_TIMEOUT: Duration = Duration::from_mins(2);

pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// An accepted connection, which fails when its client has been silent for too long.
pub struct Connection {
    socket: Box<dyn Socket>,
    bytes_read: usize,
    deadline: Pin<Box<Sleep>>,
}

impl Connection {
    pub(super) fn new(socket: impl Socket + 'static) -> Self {
        Self { socket: Box::new(socket), bytes_read: 0, deadline: Box::pin(sleep(GREETING_TIMEOUT)) }
    }

    fn watch<T>(&mut self, task: &mut Context<'_>, polled: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        if polled.is_pending() {
            ready!(self.deadline.as_mut().poll(task));
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        if self.bytes_read >= GREETING_BYTES {
            self.deadline.as_mut().reset(Instant::now() + IDLE_TIMEOUT);
        }
        polled
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut self.socket).poll_read(task, buffer);
        self.bytes_read = self.bytes_read.saturating_add(buffer.filled().len() - before);
        self.watch(task, polled)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, task: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[io::IoSlice::new(data)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        data: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let polled = Pin::new(&mut self.socket).poll_write_vectored(task, data);
        self.watch(task, polled)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(task)
    }
}

impl Connected for Connection {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("bytes_read", &self.bytes_read).finish_non_exhaustive()
    }
}
