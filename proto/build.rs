use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;
use protox::prost_reflect::DescriptorPool;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=subcool");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = fs::read_dir("subcool/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();

    let descriptors = protox::compile(files, ["."])?;
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    fs::write(out.join("envelopes.rs"), envelopes(&DescriptorPool::from_file_descriptor_set(descriptors.clone())?)?)?;

    let mut config = tonic_prost_build::Config::new();
    // Ordered maps make equal models encode to equal bytes, and so to equal digests.
    config.enable_type_names().bytes(["."]).btree_map(["."]);
    tonic_prost_build::configure().build_transport(false).compile_fds_with_config(descriptors, config)?;
    Ok(())
}

/// Implements `Envelope` for the request and response of every streaming RPC.
fn envelopes(pool: &DescriptorPool) -> Result<String, std::fmt::Error> {
    let methods = pool.services().flat_map(|service| service.methods().collect::<Vec<_>>());
    let mut code = String::new();
    for message in methods.filter(|method| method.is_server_streaming()).flat_map(|it| [it.input(), it.output()]) {
        writeln!(code, "impl Envelope for {} {{", message.name())?;
        for (field, field_type) in [("rows", "Bytes"), ("progress", "Option<Progress>")] {
            if message.get_field_by_name(field).is_some() {
                writeln!(code, "fn {field}_mut(&mut self) -> Option<&mut {field_type}> {{ Some(&mut self.{field}) }}")?;
            }
        }
        writeln!(code, "}}")?;
    }
    Ok(code)
}
