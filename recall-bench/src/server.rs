//! The gRPC service. One thread does the calls' work, in the order of their arrival.

use std::net::TcpListener;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use chrono::NaiveDate;
use memlace_api::{Error, ErrorKind, Result};
use memlace_engine::{Limits, time};
use parking_lot::Mutex;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Request, Response, Status};

use crate::protocol::memory_bench_service_server::{MemoryBenchService, MemoryBenchServiceServer};
use crate::protocol::{HealthcheckResponse, IngestDayRequest, QueryRequest, QueryResponse};
use crate::scratch::Scratch;
use crate::system::{DEFAULT_EPOCH, Day, System, days_after};

/// The share of a call's deadline that it waits for its work.
const DEADLINE_SHARE: f64 = 0.8;
const FIRST_DAY: (u32, NaiveDate) = (1, DEFAULT_EPOCH);

type Job = Box<dyn FnOnce(&mut Scratch) + Send>;
type Outcome<T> = std::result::Result<T, Status>;

struct Service {
    name: String,
    jobs: mpsc::Sender<Job>,
    /// The latest day's number and date, from which a day without a date is counted.
    anchor: Mutex<(u32, NaiveDate)>,
    /// The failure of a day whose call had returned. The next call reports it.
    late_failure: Arc<Mutex<Option<Error>>>,
}

/// Serves until `stop` is cancelled, and then removes the scratch store.
pub fn serve(
    listener: TcpListener,
    mut scratch: Scratch,
    runtime: &Runtime,
    stop: &CancellationToken,
) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Output, format!("the service failed: {cause}; start it again"))
    };
    let (jobs, queue) = mpsc::channel::<Job>();
    let service = Service {
        name: scratch.name(),
        jobs: jobs.clone(),
        anchor: Mutex::new(FIRST_DAY),
        late_failure: Arc::default(),
    };
    let service =
        MemoryBenchServiceServer::new(service).max_decoding_message_size(Limits::default().request_bytes);
    let listener = listener
        .set_nonblocking(true)
        .and_then(|()| runtime.block_on(async { tokio::net::TcpListener::from_std(listener) }));
    let incoming = TcpIncoming::from(listener.map_err(|error| failed(&error))?).with_nodelay(Some(true));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            queue.into_iter().take_while(|_| !stop.is_cancelled()).for_each(|job| job(&mut scratch))
        });
        let served = runtime
            .block_on(stop.run_until_cancelled(Server::builder().serve_with_incoming(service, incoming)));
        stop.cancel();
        // Open connections still hold the queue, so the thread is woken to see that it should end.
        let _ = jobs.send(Box::new(|_| {}));
        served.unwrap_or(Ok(())).map_err(|error| failed(&error))
    })
}

impl Service {
    /// Queues the work, and gives its result, or `None` if that does not come in time.
    async fn queue<T: Send + 'static>(
        &self,
        time_limit: Duration,
        work: impl FnOnce(&mut Scratch) -> Result<T> + Send + 'static,
    ) -> Outcome<Option<T>> {
        let (reply, result) = oneshot::channel();
        let late_failure = self.late_failure.clone();
        let job = move |scratch: &mut Scratch| {
            if let Err(Err(error)) = reply.send(work(scratch)) {
                late_failure.lock().get_or_insert(error);
            }
        };
        let stopping = || Status::unavailable("the service is stopping; start it again");
        self.jobs.send(Box::new(job)).map_err(|_| stopping())?;
        match tokio::time::timeout(time_limit, result).await {
            Ok(result) => result.map_err(|_| stopping())?.map(Some).map_err(status),
            Err(_) => Ok(None),
        }
    }

    fn report_late_failure(&self) -> Outcome<()> {
        self.late_failure
            .lock()
            .take()
            .map_or(Ok(()), |error| Err(status(error.at("an earlier call failed"))))
    }

    async fn reset(
        &self,
        time_limit: Duration,
        work: fn(&mut Scratch) -> Result<()>,
    ) -> Outcome<Response<()>> {
        *self.anchor.lock() = FIRST_DAY;
        let late_failure = self.late_failure.clone();
        let work = move |scratch: &mut Scratch| {
            *late_failure.lock() = None;
            work(scratch)
        };
        self.queue(time_limit, work).await.map(|_| Response::new(()))
    }

    fn day(&self, IngestDayRequest { day_number, content, metadata }: IngestDayRequest) -> Result<Day> {
        let metadata = metadata.unwrap_or_default();
        let number = if day_number == 0 { metadata.day_number } else { day_number };
        let number = u32::try_from(number)
            .map_err(|_| Error::invalid(format!("day_number is {number}; count days from 1")))?;
        let mut anchor = self.anchor.lock();
        let date = match metadata.date.trim() {
            "" if number == 0 => {
                return Err(Error::invalid(
                    "the day has no number and no date; set day_number or metadata.date",
                ));
            }
            "" => days_after(anchor.1, i64::from(number) - i64::from(anchor.0)).ok_or_else(|| {
                Error::invalid(format!("day {number} is outside the calendar; set metadata.date"))
            })?,
            // A bare number would pass for Unix seconds.
            given => time::WrittenTime::read(given, Some(time::Timezone::UTC))
                .ok()
                .filter(|_| given.find('-') == Some(4))
                .ok_or_else(|| {
                    Error::invalid(format!("metadata.date is \"{given:.40}\"; write it as 2025-03-14"))
                })?
                .time
                .date_naive(),
        };
        if number > 0 {
            *anchor = (number, date);
        }
        Ok(Day { number, date, content, persona: metadata.persona_id, arcs: metadata.active_arcs })
    }
}

#[tonic::async_trait]
impl MemoryBenchService for Service {
    async fn setup(&self, request: Request<()>) -> Outcome<Response<()>> {
        self.reset(time_limit(&request), Scratch::setup).await
    }

    /// A day too long for the deadline is finished after the reply, and before any later call's work.
    async fn ingest_day(&self, request: Request<IngestDayRequest>) -> Outcome<Response<()>> {
        let (time_limit, day) = (time_limit(&request), self.day(request.into_inner()).map_err(status)?);
        let work = move |scratch: &mut Scratch| scratch.ingest(&day).map_err(|error| error.at(day.date));
        self.queue(time_limit, work).await?;
        self.report_late_failure().map(Response::new)
    }

    async fn finalize_ingestion(&self, request: Request<()>) -> Outcome<Response<()>> {
        self.queue(time_limit(&request), Scratch::finalize).await?;
        self.report_late_failure().map(Response::new)
    }

    async fn query(&self, request: Request<QueryRequest>) -> Outcome<Response<QueryResponse>> {
        let (time_limit, question) = (time_limit(&request), request.into_inner().question);
        // The result is wrapped, so that a query that fails late is not reported by a later call.
        let answer = self.queue(time_limit, move |scratch| Ok(scratch.query(&question, &[]))).await?;
        self.report_late_failure()?;
        let late =
            || Status::deadline_exceeded("memlace is still at work on earlier calls or this one; ask again");
        Ok(Response::new(QueryResponse { answer: answer.ok_or_else(late)?.map_err(status)? }))
    }

    async fn teardown(&self, request: Request<()>) -> Outcome<Response<()>> {
        self.reset(time_limit(&request), Scratch::teardown).await
    }

    async fn healthcheck(&self, _: Request<()>) -> Outcome<Response<HealthcheckResponse>> {
        Ok(Response::new(HealthcheckResponse { name: self.name.clone(), ready: true }))
    }
}

/// How long a call may wait. Without a deadline, that is for as long as it takes.
fn time_limit<T>(request: &Request<T>) -> Duration {
    let deadline = || {
        let header = request.metadata().get("grpc-timeout")?.to_str().ok()?;
        let units = [('H', 3600.0), ('M', 60.0), ('S', 1.0), ('m', 1e-3), ('u', 1e-6), ('n', 1e-9)];
        let (count, seconds) =
            units.iter().find_map(|&(unit, seconds)| Some((header.strip_suffix(unit)?, seconds)))?;
        Duration::try_from_secs_f64(count.parse::<f64>().ok()? * seconds * DEADLINE_SHARE).ok()
    };
    deadline().unwrap_or(Duration::MAX)
}

fn status(error: Error) -> Status {
    let code = match error.kind() {
        ErrorKind::InvalidInput => Code::InvalidArgument,
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::OverLimit => Code::ResourceExhausted,
        ErrorKind::Incompatible => Code::FailedPrecondition,
        ErrorKind::Model | ErrorKind::StoreInUse => Code::Unavailable,
        _ => Code::Internal,
    };
    Status::new(code, error.to_string())
}
