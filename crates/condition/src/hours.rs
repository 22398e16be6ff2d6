//! A day's samples as points, with those that follow from them.

use strum::VariantArray;
use subcool_hvac::{Circuit, Derivation, Point, Refrigerant, Role, Saturation};

use crate::statistics::median;
use crate::{Day, Samples};

/// Each circuit that has points of its own, or else `None` for the machine's only one.
pub(crate) fn circuits(points: impl Iterator<Item = Point>) -> Vec<Option<Circuit>> {
    let mut circuits: Vec<_> = points.map(|point| point.circuit).filter(Option::is_some).collect();
    circuits.sort_unstable();
    circuits.dedup();
    if circuits.is_empty() { vec![None] } else { circuits }
}

#[derive(Clone, Debug)]
pub(crate) struct Hours<'a> {
    pub day: &'a Day,
    pub samples: &'a Samples,
    /// The measured points, and then the derived ones.
    points: Vec<(Point, Vec<f64>)>,
    measured: usize,
    derivations: Vec<Derivation>,
    discarded: Vec<usize>,
}

impl<'a> Hours<'a> {
    pub(crate) fn measured(day: &'a Day) -> Self {
        let point = |trend: &crate::Trend| {
            let means = trend.means.iter().map(|&mean| f64::from(mean)).collect();
            (trend.means.len() == day.samples.hours.len()).then_some((trend.name.parse().ok()?, means))
        };
        let points: Vec<_> = day.trends.iter().filter_map(point).collect();
        Self {
            day,
            samples: &day.samples,
            measured: points.len(),
            points,
            derivations: Vec::new(),
            discarded: Vec::new(),
        }
    }

    /// Adds all that follows from the measured points.
    pub(crate) fn derive(&mut self, refrigerant: Option<Refrigerant>) {
        self.derivations =
            Derivation::all(&self.measured_points().collect::<Vec<_>>(), refrigerant.map(Saturation::of));
        self.apply_derivations();
    }

    fn apply_derivations(&mut self) {
        self.points.truncate(self.measured);
        for derivation in &self.derivations {
            let [first, second] = derivation.inputs.map(|input| self.exactly(input).unwrap_or_default());
            let values = first.iter().zip(second).map(|(&first, &second)| derivation.apply(first, second)).collect();
            self.points.push((derivation.point, values));
        }
    }

    /// Empties a measured point, and so all that follows from it.
    pub(crate) fn set_aside(&mut self, point: Point) {
        self.points.iter_mut().filter(|(own, _)| *own == point).for_each(|(_, values)| values.fill(f64::NAN));
        self.apply_derivations();
    }

    /// Leaves `samples` out of all that follows.
    pub(crate) fn discard(&mut self, samples: &[usize]) {
        self.discarded.extend(samples);
    }

    pub(crate) fn measured_points(&self) -> impl Iterator<Item = Point> {
        self.points[..self.measured].iter().map(|(point, _)| *point)
    }

    pub(crate) fn exactly(&self, point: Point) -> Option<&[f64]> {
        self.points.iter().find(|(own, _)| *own == point).map(|(_, values)| &values[..])
    }

    /// The circuit's own point with `role`, or else the machine's.
    pub(crate) fn get(&self, circuit: Option<Circuit>, role: Role) -> Option<&[f64]> {
        self.exactly(Point { circuit, role }).or_else(|| circuit.and(self.exactly(role.into())))
    }

    /// The median of the day's samples.
    pub(crate) fn usual(&self, circuit: Option<Circuit>, role: Role) -> Option<f64> {
        let values = self.get(circuit, role)?;
        median(self.running(circuit).map(|sample| values[sample]))
    }

    /// The samples in which the circuit ran.
    pub(crate) fn running(&self, circuit: Option<Circuit>) -> impl Iterator<Item = usize> {
        let bits = circuit.map_or(u32::MAX, |circuit| 1 << (circuit.letter() as u8 - b'a'));
        (0..self.samples.hours.len())
            .filter(move |&sample| self.samples.circuits[sample] & bits != 0 && !self.discarded.contains(&sample))
    }

    /// The hours that a sample stands for.
    pub(crate) fn weight(&self, sample: usize) -> f64 {
        f64::from(self.samples.seconds[sample]) / 3600.0
    }

    /// The refrigerant that boils, at the suction pressure, nearest to where the temperatures suggest.
    ///
    /// Any fluid of the right pressure class turns a change of pressure into nearly the same change of temperature.
    pub(crate) fn likely_refrigerant(&self) -> Option<Refrigerant> {
        /// Each sensor, and how far above the evaporating temperature it usually reads.
        const CLUES: [(Role, f64); 4] = [
            (Role::EvaporatingTemp, 0.0),
            (Role::SuctionTemp, 6.0),
            (Role::ChwLeavingTemp, 3.0),
            (Role::SupplyAirTemp, 7.0),
        ];
        const COMMONEST: [Refrigerant; 4] =
            [Refrigerant::R410A, Refrigerant::R134a, Refrigerant::R22, Refrigerant::R123];
        let circuit = circuits(self.measured_points()).into_iter().max_by_key(|&it| self.running(it).count())?;
        let pressure = self.usual(circuit, Role::SuctionPressure)?;
        let evaporating =
            CLUES.iter().find_map(|&(role, above)| Some(self.usual(circuit, role)? - above)).unwrap_or(5.0);
        let miss = |&fluid: &Refrigerant| (fluid, (Saturation::of(fluid).dew_temp(pressure) - evaporating).abs());
        // The clues are no better than a few kelvins, so the commonest fluids come first.
        let fluids = COMMONEST.iter().chain(Refrigerant::VARIANTS);
        let misses: Vec<_> = fluids.map(miss).filter(|(_, miss)| !miss.is_nan()).collect();
        let least = misses.iter().map(|(_, miss)| *miss).min_by(f64::total_cmp)?;
        misses.into_iter().find(|(_, miss)| *miss <= least + 3.0).map(|(fluid, _)| fluid)
    }
}
