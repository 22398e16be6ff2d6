use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use subcool_core::{HOUR, MINUTE, Millis};
use subcool_hvac::EquipmentKind;

use crate::Unit;
use crate::random::Seed;

/// A compressor that can vary its speed stops below this share of its capacity, and starts again above the second.
const STOP_BELOW: f64 = 0.12;
const START_ABOVE: f64 = 0.3;
const OIL_RETURN: Millis = 5 * MINUTE;

/// What the controls ask of the compressor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    Stop,
    RunAtFixedSpeed,
    /// Deliver this share of the rated capacity.
    Modulate(f64),
    /// Run flat out with the valves open, to sweep oil back from the pipes.
    ReturnOil,
}

#[derive(Debug)]
pub(crate) enum Controls {
    /// Runs for the needed share of each cycle.
    Thermostat {
        cycle: Millis,
        stops_at: Millis,
        next_cycle: Millis,
        rng: Pcg64Mcg,
    },
    Modulating {
        running: bool,
        run_time: Millis,
        oil_return_every: Option<Millis>,
    },
}

impl Controls {
    pub(crate) fn new(unit: &Unit, seed: Seed) -> Self {
        let mut rng = seed.rng();
        match unit.kind {
            EquipmentKind::Dx => {
                let usual = rng.random_range(25 * MINUTE..50 * MINUTE);
                Self::Thermostat { cycle: unit.cycle.unwrap_or(usual), stops_at: 0, next_cycle: Millis::MIN, rng }
            }
            kind => Self::Modulating {
                running: true,
                run_time: 0,
                oil_return_every: (kind == EquipmentKind::Vrf).then(|| rng.random_range(5 * HOUR..9 * HOUR)),
            },
        }
    }

    /// The command for the `step` that starts at `time`, when `need` times the rated capacity is wanted.
    pub(crate) fn command(&mut self, time: Millis, step: Millis, need: f64) -> Command {
        match self {
            Self::Thermostat { cycle, stops_at, next_cycle, rng } => {
                if time >= *next_cycle {
                    let length = *cycle as f64 * rng.random_range(0.85..1.15);
                    // Very short runs and rests are left out, to spare the compressor.
                    let share = if need < 0.1 {
                        0.0
                    } else if need > 0.92 {
                        1.0
                    } else {
                        need
                    };
                    *next_cycle = time + length as Millis - step / 2;
                    *stops_at = time + (share * length) as Millis - step / 2;
                }
                if time < *stops_at { Command::RunAtFixedSpeed } else { Command::Stop }
            }
            Self::Modulating { running, run_time, oil_return_every } => {
                *running = need > if *running { STOP_BELOW } else { START_ABOVE };
                if !*running {
                    return Command::Stop;
                }
                *run_time += step;
                match *oil_return_every {
                    Some(every) if *run_time % every >= every - OIL_RETURN => Command::ReturnOil,
                    _ => Command::Modulate(need),
                }
            }
        }
    }
}
