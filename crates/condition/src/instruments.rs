//! Puts a unit's instruments through their checks.

use crate::Settings;
use crate::balance::{self, Balance};
use crate::checks::Check;
use crate::class::Class;
use crate::hours::Hours;
use crate::tuning::OUT_OF_RANGE;
use crate::unit::{Unit, View};
use subcool_core::Millis;
use subcool_hvac::{Mode, Point, Role};

/// No fault moves a flow or a power by more than this logarithm while the machine still runs. A meter's scale does.
const RESCALED: f64 = 0.9;

impl Unit {
    pub(crate) fn check_points(&mut self, hours: &Hours) -> Vec<Check> {
        let (mut checks, heats) = (Vec::new(), hours.samples.modes.contains(&(Mode::Heat as u32)));
        for trend in &hours.day.trends {
            let Ok(point) = trend.name.parse::<Point>() else { continue };
            let settled = hours.running(point.circuit).map(|sample| hours.weight(sample)).sum();
            if !self.habits.contains_key(&trend.name) {
                self.habits.insert(trend.name.clone(), Default::default());
            }
            let Some((habits, last_day)) = self.habits.get_mut(&trend.name) else { continue };
            if trend.means.is_empty()
                || trend.dead > 0.0
                || trend.dropped > 0
                || trend.means.iter().any(|mean| !mean.is_nan())
            {
                *last_day = hours.day.start;
            }
            checks.extend(habits.check_alive(point, trend, settled));
            // Frost and its clearing swing the suction temperature as far as any valve.
            if !heats {
                checks.extend(habits.check_steady(point, trend, settled));
            }
        }
        checks
    }

    /// How far a proportional response is from the unit's own past, if that can be said.
    fn change(&self, view: &View, role: Role, classes: &[Class]) -> Option<f64> {
        let channel =
            Some(&self.channels[view.channel]).filter(|it| it.is_ready() && view.residuals.novelty < OUT_OF_RANGE)?;
        Some(view.residuals.changes[classes[channel.class].layout.position(role)?]).filter(|it| !it.is_nan())
    }

    /// Sets aside the meter that the heat balance blames, or else gives the samples in which it failed all the same.
    pub(crate) fn check_balance(
        &self,
        hours: &mut Hours,
        until: Millis,
        classes: &[Class],
        settings: &Settings,
    ) -> (Option<Check>, Vec<usize>) {
        let Some(balance) = Balance::of(hours) else { return Default::default() };
        let open =
            self.episodes.iter().find(|it| it.check == balance::CHECK).and_then(|it| it.finding.point.parse().ok());
        let blame = || {
            // The condenser's flow is a suspect, so the power is compared without it.
            let mut others = hours.clone();
            others.set_aside(Role::CwFlow.into());
            let (mut unit, mut classes) = (self.clone(), classes.to_vec());
            let views = unit.views(&others, until, &mut classes, settings);
            balance.blame(hours, views.first().and_then(|view| unit.change(view, Role::Power, &classes)))
        };
        if open.is_none() && balance.strength() < 1.0 {
            return (Some(balance.check(Role::CwFlow.into())), balance.failed_samples);
        }
        let blamed = open.unwrap_or_else(blame);
        hours.set_aside(blamed);
        (Some(balance.check(blamed)), Vec::new())
    }

    pub(crate) fn check_scales(&self, views: &[View], classes: &[Class]) -> Vec<Check> {
        let check = |(view, role): (&View, Role)| {
            let (change, point) = (self.change(view, role, classes)?, Point { circuit: view.circuit, role });
            let sign = || format!("{} reads {:.3} times what it did", point.words(), change.exp());
            Some(Check::of_instrument("scale", point, change.abs() / RESCALED, view.observation.hours, sign))
        };
        views.iter().flat_map(|view| [Role::Power, Role::CwFlow].map(|role| (view, role))).filter_map(check).collect()
    }
}
