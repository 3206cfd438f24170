//! A loopback HTTP server with a thread for each request, so that any reply can be held back.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

pub(super) struct Server {
    pub(super) address: SocketAddr,
    closing: Arc<AtomicBool>,
}

impl Server {
    pub(super) fn start(serve: impl Fn(Call) + Clone + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port");
        let address = listener.local_addr().expect("just bound");
        let closing = Arc::new(AtomicBool::new(false));
        let closed = closing.clone();
        thread::spawn(move || {
            let connections = listener.incoming().take_while(|_| !closed.load(Ordering::SeqCst));
            for stream in connections.flatten() {
                let serve = serve.clone();
                // Tests kill agents in mid-request on purpose, so a broken connection is no fault.
                thread::spawn(move || Call::read(stream).map(serve));
            }
        });
        Self { address, closing }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        // Wakes the listener so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

/// A request that awaits its response.
pub(super) struct Call {
    /// Without the query.
    pub(super) path: String,
    pub(super) body: Vec<u8>,
    pub(super) received: Instant,
    stream: TcpStream,
}

impl Call {
    fn read(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(&stream);
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(io::Error::other)?;
        let length = (request.headers.iter())
            .find(|header| header.name.eq_ignore_ascii_case("content-length"))
            .and_then(|header| str::from_utf8(header.value).ok()?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let path = request.path.and_then(|path| path.split('?').next()).unwrap_or_default();
        Ok(Self { path: path.to_owned(), body, received: Instant::now(), stream })
    }

    pub(super) fn respond(mut self, status: u16, content_type: &str, body: &str) {
        let response = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\n\
             content-length: {}\r\nconnection: close\r\n\r\n{body}",
            body.len()
        );
        let _ = self.stream.write_all(response.as_bytes());
    }
}
