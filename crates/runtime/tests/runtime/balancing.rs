use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use subcool_core::ErrorKind;
use subcool_runtime::{Channel, Credentials, Resolver};

use crate::fixture::{Fake, Running, failure, job, read, until, write};

/// A channel to a name whose addresses the test can change, as a headless Service's do.
fn channel_to(addresses: &Arc<Mutex<Vec<SocketAddr>>>, lifetime: Duration) -> Channel {
    let addresses = Arc::clone(addresses);
    let resolver = Resolver::new(lifetime, move |_, _| std::future::ready(Ok(addresses.lock().unwrap().clone())));
    Channel::remote_with("http://localhost:1", &Credentials::default(), resolver).unwrap()
}

#[tokio::test]
async fn a_long_lived_client_gives_work_to_all_replicas_after_scaling_from_one_to_three() {
    let fakes = [(); 3].map(|()| Fake::ready());
    let servers = fakes.each_ref().map(Running::start);
    let addresses = Arc::new(Mutex::new(vec![servers[0].address()]));
    let lifetime = Duration::from_millis(20);
    let channel = channel_to(&addresses, lifetime);
    read(&channel).await.unwrap();

    *addresses.lock().unwrap() = servers.iter().map(Running::address).collect();
    tokio::time::sleep(lifetime).await;
    for _ in 0..15 {
        read(&channel).await.unwrap();
        job(&channel).await.unwrap();
    }
    assert_eq!(fakes.each_ref().map(Fake::calls), [11, 10, 10]);

    addresses.lock().unwrap().remove(0);
    tokio::time::sleep(lifetime).await;
    for _ in 0..4 {
        read(&channel).await.unwrap();
    }
    assert_eq!(fakes.each_ref().map(Fake::calls), [11, 12, 12]);
}

#[tokio::test]
async fn every_kind_of_call_goes_round_a_replica_that_is_down() {
    let (fake, gone) = (Fake::ready(), Running::start(&Fake::ready()));
    let server = Running::start(&fake);
    let addresses = Arc::new(Mutex::new(vec![gone.address(), server.address()]));
    drop(gone);
    let fresh = || channel_to(&addresses, Duration::from_secs(60));
    let outcomes = [read(&fresh()).await, write(&fresh()).await, job(&fresh()).await];
    assert_eq!(outcomes.map(Result::unwrap), ["done"; 3]);
    assert_eq!(fake.calls(), 3);
}

#[tokio::test]
async fn a_name_with_no_address_is_unavailable_until_it_has_one() {
    let addresses = Arc::default();
    let channel = channel_to(&addresses, Duration::from_secs(60));
    assert_eq!(failure(read(&channel).await), ErrorKind::Unavailable);
    let server = Running::start(&Fake::ready());
    addresses.lock().unwrap().push(server.address());
    read(&channel).await.unwrap();
}

#[tokio::test]
async fn only_a_safe_call_is_repeated_when_its_server_dies_under_it() {
    for is_safe in [true, false] {
        let (stuck, spare) = (Fake::new(std::future::pending), Fake::ready());
        let (dying, survivor) = (Running::start(&stuck), Running::start(&spare));
        let channel =
            channel_to(&Arc::new(Mutex::new(vec![dying.address(), survivor.address()])), Duration::from_secs(60));
        let call = async { if is_safe { read(&channel).await } else { write(&channel).await } };
        let crash = async {
            until(async || stuck.calls() == 1).await;
            drop(dying);
        };
        let outcome = tokio::join!(call, crash).0.map_err(|error| error.kind());
        assert_eq!(outcome, if is_safe { Ok("done".into()) } else { Err(ErrorKind::Unavailable) });
        assert_eq!(spare.calls(), usize::from(is_safe));
    }
}
