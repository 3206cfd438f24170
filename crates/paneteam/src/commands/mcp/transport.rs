//! A transport that says when the client has been given the list of tools.
//!
//! Claude Code starts a turn with the tools that it has, so its first mail must not overtake them.

use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage, ServerResult};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;

pub struct Announcing<R: AsyncRead, W: AsyncWrite> {
    inner: AsyncRwTransport<RoleServer, R, W>,
    listed: Arc<Notify>,
}

/// The transport, and a future that ends once a list of tools has been written to it in full.
pub fn announcing<R, W>((input, output): (R, W)) -> (Announcing<R, W>, impl Future<Output = ()>)
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    let listed = Arc::new(Notify::new());
    let inner = AsyncRwTransport::new_server(input, output);
    (Announcing { inner, listed: listed.clone() }, listed.notified_owned())
}

impl<R, W> Transport<RoleServer> for Announcing<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let is_list = matches!(&message, JsonRpcMessage::Response(response)
            if matches!(response.result, ServerResult::ListToolsResult(_)));
        let (sent, listed) = (self.inner.send(message), self.listed.clone());
        async move {
            sent.await?;
            if is_list {
                listed.notify_one();
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.inner.receive().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use rmcp::model::{ListToolsResult, RequestId};
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

    use super::*;

    #[tokio::test]
    async fn the_tools_count_as_listed_only_when_all_of_the_list_is_written() {
        let (client, server) = tokio::io::duplex(4);
        let (mut transport, listed) = announcing(tokio::io::split(server));
        let (mut client, mut listed) = (BufReader::new(client), pin!(listed));
        let mut is_listed =
            || listed.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        let list = ServerResult::ListToolsResult(ListToolsResult::default());

        for (result, lists) in [(ServerResult::empty(()), false), (list, true)] {
            let response = ServerJsonRpcMessage::response(result, RequestId::Number(1));
            let sent = tokio::spawn(transport.send(response));
            client.read_u8().await.unwrap();
            assert!(!is_listed());

            client.read_line(&mut String::new()).await.unwrap();
            sent.await.unwrap().unwrap();
            assert_eq!(is_listed(), lists);
        }
    }
}
