//! Any system behind the gRPC service.

use memlace_api::{Error, ErrorKind, Result};
use tokio::runtime::Runtime;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Response, Status};

use crate::protocol::memory_bench_service_client::MemoryBenchServiceClient;
use crate::protocol::{DEADLINE, DayMetadata, IngestDayRequest, QueryRequest};
use crate::system::{Day, System};

const DEFAULT_PORT: u16 = 50052;

/// `grpc://HOST:PORT`.
#[derive(Debug, Clone)]
pub struct Adapter {
    address: String,
    endpoint: Endpoint,
}

impl std::str::FromStr for Adapter {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        const FORM: &str = "write grpc://HOST:PORT";
        let uri: tonic::transport::Uri = text.parse().map_err(|_| FORM)?;
        let host =
            uri.host().filter(|host| !host.is_empty() && uri.scheme_str() == Some("grpc")).ok_or(FORM)?;
        let has_port = uri.authority().is_some_and(|authority| authority.as_str() != host);
        let port = if has_port { uri.port_u16().ok_or(FORM)? } else { DEFAULT_PORT };
        let address = format!("{host}:{port}");
        let endpoint = Endpoint::from_shared(format!("http://{address}")).map_err(|_| FORM)?;
        Ok(Self { address, endpoint: endpoint.connect_timeout(DEADLINE) })
    }
}

pub(crate) struct Remote<'a> {
    runtime: &'a Runtime,
    client: MemoryBenchServiceClient<Channel>,
    name: String,
}

impl<'a> Remote<'a> {
    pub fn connect(Adapter { address, endpoint }: &Adapter, runtime: &'a Runtime) -> Result<Self> {
        let channel = runtime.block_on(endpoint.connect()).map_err(|error| {
            let mut cause: &dyn std::error::Error = &error;
            while let Some(deeper) = cause.source() {
                cause = deeper;
            }
            Error::invalid(format!("cannot reach {address}: {cause}; start its service, or check --adapter"))
        })?;
        let mut client = MemoryBenchServiceClient::new(channel);
        let name = match runtime.block_on(client.healthcheck(in_time(()))) {
            Err(status) if status.code() == tonic::Code::Unimplemented => String::new(),
            health => match checked("Healthcheck", health)? {
                health if health.ready => health.name,
                _ => return Err(Error::invalid(format!("{address} is not ready; wait, and try again"))),
            },
        };
        Ok(Self { runtime, client, name: if name.is_empty() { address.clone() } else { name } })
    }
}

fn in_time<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.set_timeout(DEADLINE);
    request
}

fn checked<T>(method: &str, reply: std::result::Result<Response<T>, Status>) -> Result<T> {
    reply.map(Response::into_inner).map_err(|status| {
        let problem =
            format!("{method} failed with {:?}: {}; see the system's log", status.code(), status.message());
        Error::new(ErrorKind::Output, problem)
    })
}

impl System for Remote<'_> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn setup(&mut self) -> Result<()> {
        checked("Setup", self.runtime.block_on(self.client.setup(in_time(()))))
    }

    fn ingest(&mut self, day: &Day) -> Result<()> {
        let day_number = i32::try_from(day.number).unwrap_or(i32::MAX);
        let metadata = DayMetadata {
            day_number,
            date: day.date.to_string(),
            persona_id: day.persona.clone(),
            active_arcs: day.arcs.clone(),
        };
        let request = IngestDayRequest { day_number, content: day.content.clone(), metadata: Some(metadata) };
        checked("IngestDay", self.runtime.block_on(self.client.ingest_day(in_time(request))))
    }

    fn finalize(&mut self) -> Result<()> {
        checked("FinalizeIngestion", self.runtime.block_on(self.client.finalize_ingestion(in_time(()))))
    }

    fn query(&mut self, question: &str, _: &[&str]) -> Result<String> {
        let request = in_time(QueryRequest { question: question.to_owned() });
        checked("Query", self.runtime.block_on(self.client.query(request))).map(|reply| reply.answer)
    }

    fn teardown(&mut self) -> Result<()> {
        checked("Teardown", self.runtime.block_on(self.client.teardown(in_time(()))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_is_a_grpc_url_with_an_optional_port() {
        let address = |text: &str| text.parse::<Adapter>().ok().map(|adapter| adapter.address);
        assert_eq!(address("grpc://localhost").as_deref(), Some("localhost:50052"));
        assert_eq!(address("grpc://[::1]:7").as_deref(), Some("[::1]:7"));
        assert_eq!(
            ["http://localhost:7", "grpc://localhost:99999", "localhost:7"].map(address),
            [None, None, None]
        );
    }
}
