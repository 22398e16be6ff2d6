//! What the `.proto` files say of each RPC. Their `idempotency_level` decides both who may call it and retries.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use prost::Message;
use prost_types::method_options::IdempotencyLevel;
use prost_types::{FileDescriptorProto, FileDescriptorSet};

/// The package's own descriptors, and those of the standard services that every server has.
pub(crate) const DESCRIPTOR_SETS: [&[u8]; 4] = [
    subcool_proto::DESCRIPTORS,
    tonic_health::pb::FILE_DESCRIPTOR_SET,
    tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
    tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
];

static METHODS: LazyLock<BTreeMap<String, Method>> = LazyLock::new(|| {
    let decode = |bytes| FileDescriptorSet::decode(bytes).expect("descriptors are compiled in").file;
    let files: Vec<_> = DESCRIPTOR_SETS.into_iter().flat_map(decode).collect();
    let naming_a_fleet: BTreeSet<_> = files.iter().flat_map(messages_that_name_a_fleet).collect();
    let mut methods = BTreeMap::new();
    for file in &files {
        for (service, rpc) in file.service.iter().flat_map(|it| it.method.iter().map(move |rpc| (it, rpc))) {
            let service = format!("{}.{}", file.package(), service.name());
            let level = rpc.options.as_ref().map(|options| options.idempotency_level()).unwrap_or_default();
            let is_unary = !rpc.client_streaming() && !rpc.server_streaming();
            let method = Method {
                name: format!("{service}/{}", rpc.name()),
                stores_nothing: level == IdempotencyLevel::NoSideEffects || service.starts_with("grpc."),
                is_repeatable: is_unary && level != IdempotencyLevel::IdempotencyUnknown,
                keeps_to_a_fleet: naming_a_fleet.contains(rpc.input_type()) || service.starts_with("grpc."),
                service,
            };
            methods.insert(format!("/{}", method.name), method);
        }
    }
    methods
});

fn messages_that_name_a_fleet(file: &FileDescriptorProto) -> impl Iterator<Item = String> {
    let messages = file.message_type.iter().filter(|it| it.field.iter().any(|field| field.name() == "fleet"));
    messages.map(|message| format!(".{}.{}", file.package(), message.name()))
}

/// Stands for every path that is no RPC, so that a caller cannot mint metric labels.
static UNKNOWN: LazyLock<Method> = LazyLock::new(|| Method {
    name: "_OTHER".into(),
    service: "this server".into(),
    stores_nothing: false,
    is_repeatable: false,
    keeps_to_a_fleet: false,
});

#[derive(Debug)]
pub(crate) struct Method {
    /// As in `subcool.v1.ModelService/GetModel`.
    pub name: String,
    pub service: String,
    /// Whether a read-only token may call it. An RPC with no mark is taken to write.
    pub stores_nothing: bool,
    /// Whether it is one message each way, and safe to send twice.
    pub is_repeatable: bool,
    /// Whether a token limited to fleets may call it: its request has a `fleet`, or it only describes the server.
    pub keeps_to_a_fleet: bool,
}

impl Method {
    pub(crate) fn at(path: &str) -> &'static Self {
        METHODS.get(path).unwrap_or_else(|| &UNKNOWN)
    }

    pub(crate) fn services() -> BTreeSet<&'static str> {
        METHODS.values().map(|method| method.service.as_str()).collect()
    }
}
