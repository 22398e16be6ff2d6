//! Writes a fleet as the files that `subcool fleet run` reads.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use subcool_core::{DAY, Error, HOUR, Millis, Result, Work};
use subcool_export::{write, write_file};
use subcool_table::{Column, NO_TIME, Table};

use crate::variant::{MACHINES, Machine};
use crate::{Fault, Fleet, Member, Variant};

pub const MANIFEST: &str = "fleet.toml";
/// The injected faults: `unit`, `fault`, `start`, `fully_developed`, `detail`, `end` and `circuit`.
pub const TRUTH: &str = "truth.csv";
const MARKER: &str = "SIMULATED.txt";
const DATA: &str = "data";
const PROFILES: &str = "profiles";

const NOTICE: &str = "\
Every reading in this folder is simulated. None was measured on a real machine.
`subcool simulate` wrote it, and replaces the data folder when it writes here again.
";

/// How the units' readings are spread over files.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// Picks the format.
    pub extension: &'a str,
    /// One file for each unit and day, in place of one for each unit.
    pub daily_files: bool,
}

impl Default for Layout<'_> {
    fn default() -> Self {
        Self { extension: "parquet", daily_files: false }
    }
}

impl Fleet {
    /// Writes the manifest, profiles, readings and truth, and gives the number of rows. It replaces an earlier
    /// simulation in `folder`, but nothing else. Each thread holds one unit at a time.
    pub fn write(&self, folder: &Path, layout: Layout, work: &Work) -> Result<usize> {
        let members = self.members()?;
        claim(folder).map_err(|error| error.about(folder.display()))?;

        let done = AtomicUsize::new(0);
        let rows = members.par_iter().map(|member| -> Result<usize> {
            let rows = write_readings(member, &folder.join(DATA).join(group(member.make)), layout)?;
            work.advance("Simulating units", done.fetch_add(1, Ordering::Relaxed) + 1, members.len())?;
            Ok(rows)
        });
        let rows = rows.sum::<Result<usize>>()?;

        let mut machines = MACHINES.to_vec();
        machines.retain(|machine| members.iter().any(|member| member.make == machine.name));
        for Machine { name, kind, variant, refrigerant } in &machines {
            let metering = if *variant == Variant::FixedOrifice { "metering = \"orifice\"\n" } else { "" };
            let profile = format!("kind = \"{kind}\"\nrefrigerant = \"{refrigerant}\"\n{metering}");
            write_file(&folder.join(PROFILES).join(format!("{name}.toml")), profile.as_bytes())?;
        }
        write(&folder.join(TRUTH), &truth(&members)?)?;
        // The manifest comes last, so that an interrupted simulation cannot be run as a whole one.
        write_file(&folder.join(MANIFEST), self.manifest(&machines, layout).as_bytes())?;
        Ok(rows)
    }

    fn manifest(&self, machines: &[Machine], Layout { extension, daily_files }: Layout) -> String {
        let first = match self.baseline() {
            span if span % DAY == 0 => format!("{}d", span / DAY),
            span => format!("{}h", span / HOUR),
        };
        let baseline = if self.in_service { String::new() } else { format!("baseline = {{ first = \"{first}\" }}\n") };
        let files = if daily_files { "{unit}/*" } else { "{unit}" };
        let groups = machines.iter().map(|machine| {
            let (name, make) = (group(machine.name), machine.name);
            format!(
                "\n[[group]]\n\
                 name = \"{name}\"\n\
                 profile = \"{PROFILES}/{make}.toml\"\n\
                 data = [\"{DATA}/{name}/{files}.{extension}\"]\n\
                 {baseline}"
            )
        });
        format!("name = \"{}\"\nsimulated = true\n{}", self.name(), groups.collect::<String>())
    }
}

fn group(make: &str) -> &str {
    if make == "chiller" { "chillers" } else { make }
}

/// Marks `folder` as simulated and clears it of an earlier simulation, whose units would join the new fleet.
fn claim(folder: &Path) -> Result<()> {
    let mut taken = [MANIFEST, TRUTH, DATA, PROFILES].into_iter().filter(|name| folder.join(name).exists()).peekable();
    if let Some(name) = taken.peek().filter(|_| !folder.join(MARKER).exists()) {
        return Err(Error::invalid(format!("`{name}` is already there and is not simulated; choose another folder")));
    }
    for name in taken {
        match name {
            DATA => fs::remove_dir_all(folder.join(name))?,
            MANIFEST | TRUTH => fs::remove_file(folder.join(name))?,
            _ => {}
        }
    }
    fs::create_dir_all(folder)?;
    Ok(fs::write(folder.join(MARKER), NOTICE)?)
}

fn write_readings(member: &Member, folder: &Path, Layout { extension, daily_files }: Layout) -> Result<usize> {
    let readings = member.unit.simulate()?;
    if !daily_files {
        write(&folder.join(format!("{}.{extension}", member.name)), &readings)?;
        return Ok(readings.rows());
    }
    let mut first = 0;
    for times in readings.times(subcool_table::TIME)?.chunk_by(|a, b| a / DAY == b / DAY) {
        let date = subcool_core::date(times[0]);
        let path = folder.join(&member.name).join(format!("{date}.{extension}"));
        write(&path, &readings.slice(first..first + times.len()))?;
        first += times.len();
    }
    Ok(first)
}

fn truth(members: &[Member]) -> Result<Table> {
    let faults: Vec<_> =
        members.iter().flat_map(|member| member.unit.faults.iter().map(move |fault| (member, fault))).collect();
    let texts = |name, cell: fn(&Member, &Fault) -> String| {
        Column::texts(name, faults.iter().map(|(member, fault)| Some(cell(member, fault))).collect())
    };
    let times = |name, cell: fn(&Fault) -> Millis| {
        Column::times(name, faults.iter().map(|(_, fault)| cell(fault)).collect::<Vec<_>>())
    };
    Table::new(vec![
        texts("unit", |member, _| member.name.clone()),
        texts("fault", |member, fault| fault.defect.name(member.unit.kind).to_owned()),
        times("start", |fault| fault.onset),
        times("fully_developed", |fault| fault.onset + fault.ramp),
        texts("detail", |_, fault| fault.defect.describe()),
        times("end", |fault| fault.repair.unwrap_or(NO_TIME)),
        texts("circuit", |_, fault| fault.circuit.iter().map(|circuit| circuit.letter()).collect()),
    ])
}
