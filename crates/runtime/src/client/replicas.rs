//! The servers behind one name. A connection sticks to one server, so there is one for each address.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io};

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tonic::Status;

use super::target::{Target, Tls};
use crate::lock::lock;
use crate::status::to_status;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a replica that failed is passed over, while there are others.
const PENALTY: Duration = Duration::from_secs(5);

/// While a replica fails, the name is looked up this many times as often, since it has probably moved.
const HASTE: u32 = 20;

type Lookup = dyn Fn(String, u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> + Send + Sync;

/// Finds the addresses of a host and port.
#[derive(Clone)]
pub struct Resolver {
    lookup: Arc<Lookup>,
    lifetime: Duration,
}

impl Resolver {
    /// The operating system's, asked again every five seconds while calls are made.
    pub fn system() -> Self {
        Self::new(Duration::from_secs(5), |host, port| async move {
            Ok(tokio::net::lookup_host((host, port)).await?.collect())
        })
    }

    /// Keeps each answer of `lookup` for `lifetime`.
    pub fn new<Found>(lifetime: Duration, lookup: impl Fn(String, u16) -> Found + Send + Sync + 'static) -> Self
    where
        Found: Future<Output = io::Result<Vec<SocketAddr>>> + Send + 'static,
    {
        Self { lookup: Arc::new(move |host, port| lookup(host, port).boxed()), lifetime }
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("lifetime", &self.lifetime).finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub(super) struct Replica {
    pub channel: tonic::transport::Channel,
    /// Wakes the calls that still wait for this replica's connection.
    pub failure: Notify,
    address: SocketAddr,
    /// What its connections are made with.
    tls: Arc<Tls>,
    failed_at: Mutex<Option<Instant>>,
}

impl Replica {
    pub(super) fn mark_failed(&self) {
        *lock(&self.failed_at) = Some(Instant::now());
        self.failure.notify_waiters();
    }

    fn recent_failure(&self) -> Option<Instant> {
        lock(&self.failed_at).filter(|time| time.elapsed() < PENALTY)
    }
}

#[derive(Debug)]
pub(super) struct Replicas {
    resolver: Resolver,
    known: Mutex<Known>,
}

#[derive(Debug, Default)]
struct Known {
    replicas: Vec<Arc<Replica>>,
    looked_up_at: Option<Instant>,
}

impl Replicas {
    pub(super) fn new(resolver: Resolver) -> Self {
        Self { resolver, known: Mutex::default() }
    }

    /// The sound replica with the fewest calls in flight; equals take turns. A call holds its replica until it ends.
    pub(super) async fn pick(&self, target: &Target) -> Result<Arc<Replica>, Status> {
        // When a lookup fails, the addresses found before are still the best guess.
        let problem = if self.claim_lookup() { self.look_up(target).await.err() } else { None };
        let replicas = &mut lock(&self.known).replicas;
        let load = |&index: &usize| (replicas[index].recent_failure(), Arc::strong_count(&replicas[index]));
        let Some(best) = (0..replicas.len()).min_by_key(load) else {
            return Err(problem.unwrap_or_else(|| Status::unavailable(format!("{} has no address", target.host))));
        };
        let picked = Arc::clone(&replicas[best]);
        replicas[best..].rotate_left(1);
        Ok(picked)
    }

    pub(super) fn has_a_sound_one(&self) -> bool {
        lock(&self.known).replicas.iter().any(|replica| replica.recent_failure().is_none())
    }

    /// Whether this caller should look the name up. The others carry on with the addresses at hand.
    fn claim_lookup(&self) -> bool {
        let mut known = lock(&self.known);
        let any_failed = known.replicas.iter().any(|replica| replica.recent_failure().is_some());
        let lifetime = self.resolver.lifetime / if any_failed { HASTE } else { 1 };
        let is_due = known.replicas.is_empty() || known.looked_up_at.is_none_or(|time| time.elapsed() >= lifetime);
        if is_due {
            known.looked_up_at = Some(Instant::now());
        }
        is_due
    }

    async fn look_up(&self, target: &Target) -> Result<(), Status> {
        let found = timeout(LOOKUP_TIMEOUT, (self.resolver.lookup)(target.host.clone(), target.port)).await;
        let addresses = found
            .unwrap_or_else(|elapsed| Err(elapsed.into()))
            .map_err(|error| Status::unavailable(format!("cannot find {}: {error}", target.host)))?;
        let (tls, replicas) = (target.tls.get(), &mut lock(&self.known).replicas);
        replicas.retain(|replica| addresses.contains(&replica.address) && Arc::ptr_eq(&replica.tls, &tls));
        for address in addresses {
            if replicas.iter().all(|replica| replica.address != address) {
                let channel = target.connect(address, &tls).map_err(to_status)?;
                replicas.push(Arc::new(Replica {
                    channel,
                    failure: Notify::new(),
                    address,
                    tls: Arc::clone(&tls),
                    failed_at: Mutex::default(),
                }));
            }
        }
        Ok(())
    }
}
