//! What a [`MountClient`](crate::MountClient) can be served over.

use std::error::Error;

use rmcp::RoleClient;
use rmcp::transport::sink_stream::{TransportAdapterAsyncCombinedRW, TransportAdapterSinkStream};
use rmcp::transport::{IntoTransport, Transport};
use tokio::io::{AsyncRead, AsyncWrite};

use super::connection::Connection;

/// A stream of bytes, a pair of a reader and a writer, or a client transport of rmcp.
/// `Kind` only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    note = "pass a stream of bytes, a `(reader, writer)` pair, or an rmcp client transport"
)]
pub trait IntoConnection<Kind> {
    fn into_connection(self) -> Connection;
}

pub enum Duplex {}
pub enum Halves {}
pub enum Parsed {}

impl<S: AsyncRead + AsyncWrite + Send + 'static> IntoConnection<Duplex> for S {
    fn into_connection(self) -> Connection {
        IntoConnection::<Halves>::into_connection(tokio::io::split(self))
    }
}

impl<R, W> IntoConnection<Halves> for (R, W)
where
    R: AsyncRead + Send + Unpin + 'static,
    W: AsyncWrite + Send + Unpin + 'static,
{
    fn into_connection(self) -> Connection {
        Connection::open(|link| link.over_stream(self.0, self.1))
    }
}

impl<T: Transport<RoleClient> + 'static> IntoConnection<Parsed> for T {
    fn into_connection(self) -> Connection {
        Connection::open(|link| link.over_transport(self))
    }
}

impl<T, E> IntoConnection<(TransportAdapterSinkStream, E)> for T
where
    T: IntoTransport<RoleClient, E, TransportAdapterSinkStream>,
    E: Error + Send + 'static,
{
    fn into_connection(self) -> Connection {
        Connection::open(|link| link.over_transport(self.into_transport()))
    }
}

impl<T, E> IntoConnection<(TransportAdapterAsyncCombinedRW, E)> for T
where
    T: IntoTransport<RoleClient, E, TransportAdapterAsyncCombinedRW>,
    E: Error + Send + 'static,
{
    fn into_connection(self) -> Connection {
        Connection::open(|link| link.over_transport(self.into_transport()))
    }
}
