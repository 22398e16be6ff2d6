use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(crate::DESCRIPTORS).expect("the build script wrote the descriptors"));

/// A message as JSON, with its fields named as in the `.proto` file and none left out for being zero.
pub fn to_json<M: prost::Name>(message: &M) -> serde_json::Result<serde_json::Value> {
    let descriptor = POOL.get_message_by_name(&M::full_name()).expect("generated messages are in the descriptors");
    let mut dynamic = DynamicMessage::new(descriptor);
    dynamic.transcode_from(message).expect("a message fits its own descriptor");
    let options =
        SerializeOptions::new().use_proto_field_name(true).skip_default_fields(false).stringify_64_bit_integers(false);
    let mut json = dynamic.serialize_with_options(serde_json::value::Serializer, &options)?;
    // A dynamic message keeps its maps in an order that changes from run to run.
    json.sort_all_objects();
    Ok(json)
}
