use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::{StreamExt, stream};
use subcool_core::{Error, ErrorKind, Progress, Result};
use subcool_runtime::{Channel, Pool, ServerSettings, in_this_call};
use subcool_table::{Column, Table};
use tokio::sync::{Semaphore, mpsc};
use tonic::Request;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::fixture::{Fake, Note, Running, failure, job, job_of, read, settings, until, write};

const SOON: Duration = Duration::from_millis(300);

/// A service whose calls compute until they are cancelled, and then say so.
fn endless() -> (Fake, mpsc::UnboundedReceiver<()>) {
    let (cancelled, cancellations) = mpsc::unbounded_channel();
    let fake = Fake::new(move || {
        let cancelled = cancelled.clone();
        async move {
            let compute = move |work: &subcool_core::Work| {
                while work.check().is_ok() {
                    std::thread::sleep(Duration::from_millis(2));
                }
                cancelled.send(()).map(|()| String::new()).map_err(Error::internal)
            };
            Pool::default().fit(&Progress::default(), compute).await
        }
    });
    (fake, cancellations)
}

/// A service whose calls each wait for a permit.
fn held() -> (Fake, Arc<Semaphore>) {
    let release = Arc::new(Semaphore::new(0));
    let permits = Arc::clone(&release);
    let wait = move || {
        let permits = Arc::clone(&permits);
        async move { permits.acquire().await.map(|_| "done".into()).map_err(Error::internal) }
    };
    (Fake::new(wait), release)
}

/// A service that hands each call on as a job, as the gateway does.
fn relay(next: Channel) -> Fake {
    Fake::new(move || {
        let next = next.clone();
        async move { job(&next).await }
    })
}

#[tokio::test]
async fn a_deadline_ends_a_stream_or_a_unary_call() {
    let fake = Fake::new(std::future::pending);
    let server = Running::start(&fake);
    let strict = Running::with(&fake, ServerSettings { timeout: Some(SOON), ..settings() });
    let hurried = [server.channel(), Channel::in_memory(fake.routes())].map(|it| it.with_timeout(Some(SOON)));
    for channel in hurried.iter().chain([&strict.channel()]) {
        let (streamed, unary) = tokio::join!(job(channel), read(channel));
        assert_eq!([streamed, unary].map(failure), [ErrorKind::DeadlineExceeded; 2]);
    }
}

#[tokio::test]
async fn what_is_left_of_a_deadline_goes_downstream_even_from_a_spawned_task() {
    let inner = Running::start(&Fake::new(std::future::pending));
    let (next, (report, mut outcomes)) = (inner.channel(), mpsc::unbounded_channel());
    // Nothing cancels the task, so only an inherited deadline can end its call.
    let outer = Running::start(&Fake::new(move || {
        let (next, report) = (next.clone(), report.clone());
        tokio::spawn(in_this_call(async move { report.send(job(&next).await) }));
        std::future::ready(Ok(String::new()))
    }));
    let mut request = Request::new(stream::iter([Note::default()]));
    request.set_timeout(Duration::from_secs(2));
    job_of(&outer.channel(), request).await.unwrap();
    assert_eq!(failure(outcomes.recv().await.unwrap()), ErrorKind::DeadlineExceeded);
}

#[tokio::test]
async fn a_caller_who_leaves_stops_the_computation_two_hops_away() {
    let (fake, mut cancellations) = endless();
    let inner = Running::start(&fake);
    let outer = Running::start(&relay(inner.channel()));
    let channel = outer.channel();
    tokio::select! {
        outcome = job(&channel) => panic!("the job ended: {outcome:?}"),
        () = async { until(async || fake.calls() == 1).await; tokio::time::sleep(SOON).await } => {}
    }
    until(async || cancellations.try_recv().is_ok()).await;
}

#[tokio::test]
async fn an_upload_that_breaks_off_is_never_taken_for_the_whole_table() {
    let fake = Fake::ready();
    let server = Running::with(&fake, ServerSettings { max_calls: 1, ..settings() });
    let channel = server.channel();
    let mut request = Request::new(stream::iter([Note::default()]).chain(stream::pending()));
    let handle = request.cancellation_handle();
    let cancel = async {
        tokio::time::sleep(SOON).await;
        handle.cancel();
    };
    tokio::join!(job_of(&channel, request), cancel).0.unwrap_err();
    // The one place is free again only once the server is done with the job.
    until(async || read(&server.channel()).await.is_ok()).await;
    assert_eq!(fake.calls(), 1);
}

#[tokio::test]
async fn a_service_that_dies_in_mid_stream_is_unavailable_and_is_found_again() {
    let stuck = Fake::new(std::future::pending);
    let inner = Running::start(&stuck);
    let address = inner.address();
    let outer = Running::start(&relay(inner.channel()));
    let crash = async {
        until(async || stuck.calls() == 1).await;
        drop(inner);
    };
    let channel = outer.channel();
    let error = tokio::join!(job(&channel), crash).0.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().contains(&address.to_string()), "{error}");

    let _restarted = Running::with(&Fake::ready(), ServerSettings { address, ..settings() });
    job(&channel).await.unwrap();
}

#[tokio::test]
async fn a_panic_fails_its_own_call_only() {
    async fn buggy() -> Result<String> {
        panic!("a bug that the test plants")
    }
    let fake = Fake::new(buggy);
    let server = Running::start(&fake);
    for channel in [server.channel(), Channel::in_memory(fake.routes())] {
        assert_eq!([job(&channel).await, read(&channel).await].map(failure), [ErrorKind::Internal; 2]);
    }
    assert_eq!(fake.calls(), 4);
}

#[tokio::test]
async fn calls_past_the_limit_are_shed_until_one_ends() {
    let (fake, release) = held();
    let server = Running::with(&fake, ServerSettings { max_calls: 1, ..settings() });
    let channel = server.channel();
    let excess = async {
        until(async || fake.calls() == 1).await;
        assert_eq!([job(&channel).await, write(&channel).await].map(failure), [ErrorKind::Overloaded; 2]);
        // This one is refused at first too, and retries by itself.
        let later = async {
            tokio::time::sleep(Duration::from_millis(10)).await;
            release.add_permits(1);
        };
        tokio::join!(read(&channel), later).0
    };
    let (first, retried) = tokio::join!(job(&channel), excess);
    assert_eq!([first.unwrap(), retried.unwrap()], ["done"; 2]);
}

#[tokio::test]
async fn jobs_share_a_budget_of_memory() {
    let (fake, release) = held();
    let server = Running::with(&fake, ServerSettings { max_job_bytes: 1 << 20, ..settings() });
    let rows = Table::new(vec![Column::numbers("power", vec![1.0; 40_000])]).unwrap().to_ipc();
    let channel = server.channel();
    let send = |chunks| {
        let chunk = Note { rows: rows.clone(), ..Note::default() };
        job_of(&channel, Request::new(stream::repeat(chunk).take(chunks)))
    };
    assert_eq!(failure(send(4).await), ErrorKind::InvalidInput);
    let rival = async {
        until(async || fake.calls() == 1).await;
        assert_eq!(failure(send(2).await), ErrorKind::Overloaded);
        release.add_permits(1);
    };
    tokio::join!(send(2), rival).0.unwrap();
    send(3).await.unwrap();
}

#[tokio::test]
async fn large_messages_share_a_budget_and_leave_room_for_small_ones() {
    let (fake, release) = held();
    let server = Running::with(&fake, ServerSettings { max_step_bytes: 40 << 20, ..settings() });
    let channel = server.channel();
    let send =
        |bytes| job_of(&channel, Request::new(stream::iter([Note { text: "x".repeat(bytes), ..Note::default() }])));
    let rivals = async {
        until(async || fake.calls() == 1).await;
        assert_eq!(failure(send(300 << 10).await), ErrorKind::Overloaded);
        let small = async {
            until(async || fake.calls() == 2).await;
            release.add_permits(2);
        };
        tokio::join!(send(200 << 10), small).0.unwrap();
    };
    tokio::join!(send(2 << 20), rivals).0.unwrap();
    // Alone, a message is taken even if it is over the budget.
    until(async || send(3 << 20).await.is_ok()).await;
}

#[tokio::test]
async fn a_patient_channel_outwaits_an_outage_but_repeats_only_what_is_safe() {
    let failures_left = Arc::new(AtomicUsize::new(0));
    let left = Arc::clone(&failures_left);
    let fake = Fake::new(move || {
        let is_down = left.try_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1)).is_ok();
        std::future::ready(if is_down { Err(Error::new(ErrorKind::Unavailable, "down")) } else { Ok("done".into()) })
    });
    let server = Running::start(&fake);
    for hasty in [server.channel(), Channel::in_memory(fake.routes())] {
        let (patient, outage) = (hasty.clone().patient(), || failures_left.store(4, Ordering::SeqCst));
        outage();
        let outcomes = [read(&hasty).await, hasty.repeating(|| job(&hasty)).await, write(&patient).await];
        assert_eq!(outcomes.map(failure), [ErrorKind::Unavailable; 3]);
        outage();
        read(&patient).await.unwrap();
        outage();
        patient.repeating(|| job(&patient)).await.unwrap();
    }
}

#[tokio::test]
async fn a_full_pool_refuses_work_and_a_fit_does_not_hold_up_a_step() {
    let (pool, progress) = (Pool::new(1, 1), Progress::default());
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let running = pool.fit(&progress, move |_| gate.recv().map_err(Error::internal));
    let rest = async {
        let refused = pool.fit(&progress, |_| Ok(())).await;
        pool.step(move || release.send(()).map_err(Error::internal)).await.unwrap();
        refused
    };
    let (running, queued, refused) = futures::join!(running, pool.fit(&progress, |_| Ok(())), rest);
    assert!(running.is_ok() && queued.is_ok());
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Overloaded);
}

#[tokio::test]
async fn draining_fails_health_and_lets_an_open_job_finish() {
    let (fake, release) = held();
    let mut server = Running::start(&fake);
    let (channel, mut probe) = (server.channel(), HealthClient::new(Channel::remote(&server.health_url).unwrap()));
    let drain = async {
        until(async || fake.calls() == 1).await;
        server.drain();
        let mut health = async || probe.check(HealthCheckRequest::default()).await.unwrap().into_inner().status();
        until(async || health().await == ServingStatus::NotServing).await;
        until(async || tokio::net::TcpStream::connect(server.address()).await.is_err()).await;
        release.add_permits(1);
    };
    tokio::join!(job(&channel), drain).0.unwrap();
    (&mut server.served).await.unwrap().unwrap();
}

#[tokio::test]
async fn draining_does_not_wait_for_ever() {
    let fake = Fake::new(std::future::pending);
    let mut server = Running::with(&fake, ServerSettings { drain_timeout: SOON, ..settings() });
    let channel = server.channel();
    let stop = async {
        until(async || fake.calls() == 1).await;
        server.drain();
        (&mut server.served).await.unwrap().unwrap();
        drop(server);
    };
    assert_eq!(failure(tokio::join!(job(&channel), stop).0), ErrorKind::Unavailable);
}
