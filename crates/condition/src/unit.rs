//! What is remembered of one unit, and how a day of it is laid out for judgement.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use subcool_core::{DAY, HOUR, Millis};
use subcool_hvac::{Circuit, Metering, Mode, Role};

use crate::channel::Channel;
use crate::checks::{self, Check, Habits, set_failed_aside};
use crate::class::{Class, Observation};
use crate::episode::Episode;
use crate::hours::{Hours, circuits};
use crate::layout::Layout;
use crate::residuals::Residuals;
use crate::siblings::Member;
use crate::{Finding, Settings, UnitDay};

const FLOWS: [Role; 3] = [Role::CwFlow, Role::ChwFlow, Role::HwFlow];
/// A flow is varied on purpose once it has left its level by this share, and come back, on this many days.
const VARIED_FLOW: (f64, u32) = (0.08, 3);
/// A model that has lacked a driver for this long gives way to one that does without; later if a finding asks for
/// the instrument to be mended.
const DRIVER_LOST: (Millis, Millis) = (14 * DAY, 120 * DAY);
/// A point that is gone, and a change for the better, are mentioned for this long.
const REMARKED_FOR: Millis = 90 * DAY;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Unit {
    pub channels: Vec<Channel>,
    pub episodes: Vec<Episode>,
    pub ended: Vec<Finding>,
    pub raised: u32,
    /// The checks that people have dismissed, with the strength that each then had.
    pub dismissed: BTreeMap<String, f64>,
    /// Whether a person has vouched for its health, which the limits of usual machines do not overrule.
    pub is_vouched_for: bool,
    /// The day of each change for the better, and its words.
    pub changes: Vec<(Millis, String)>,
    /// The end of the last day that was judged.
    pub judged_until: Option<Millis>,
    /// For each measured point, how it moves and its last day.
    pub habits: BTreeMap<String, (Habits, Millis)>,
    guessed_refrigerant: Option<String>,
    /// The days on which each of the [`FLOWS`] varied.
    varied_days: [u32; 3],
}

/// A unit's day, ready to be judged.
#[derive(Debug)]
pub(crate) struct Viewed<'a> {
    pub hours: Hours<'a>,
    pub views: Vec<View>,
    pub checks: Vec<Check>,
    /// Whether the day is known to be healthy.
    pub is_healthy: bool,
    pub knows_refrigerant: bool,
}

/// One channel's part of the day, against that channel's model.
#[derive(Debug)]
pub(crate) struct View {
    pub channel: usize,
    pub circuit: Option<Circuit>,
    pub samples: Vec<usize>,
    pub observation: Observation,
    pub residuals: Residuals,
    pub metering: Option<Metering>,
}

impl Unit {
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let open = self.episodes.iter().filter(|episode| episode.is_raised()).map(|episode| &episode.finding);
        let mut findings: Vec<_> = self.ended.iter().chain(open).cloned().collect();
        findings.sort_by_key(|finding| finding.number);
        findings
    }

    pub(crate) fn remarks(&self) -> Vec<String> {
        let today = self.judged_until.unwrap_or(0) - DAY;
        let is_gone =
            |(_, (_, last_day)): &(&String, &(Habits, Millis))| (DAY..REMARKED_FOR).contains(&(today - last_day));
        let gone: Vec<_> = self.habits.iter().filter(is_gone).map(|(name, _)| name.as_str()).collect();
        let guess = self.guessed_refrigerant.iter().map(|fluid| {
            format!(
                "No refrigerant is named. The pressures are read as those of {fluid}, which is right for changes, but \
                 may put superheat and subcooling off by a few kelvins; name it in the profile."
            )
        });
        let gone =
            (!gone.is_empty()).then(|| format!("The readings no longer hold {}: renamed or removed?", gone.join(", ")));
        let changes = self.changes.iter().filter(|(day, _)| today - day < REMARKED_FOR).map(|(_, words)| words.clone());
        guess.chain(gone).chain(changes).collect()
    }

    pub(crate) fn members<'a>(&'a self, viewed: &'a Viewed) -> impl Iterator<Item = Member<'a>> {
        let is_sound = !self.episodes.iter().any(Episode::is_raised);
        viewed.views.iter().map(move |View { channel, observation, residuals, metering, .. }| Member {
            channel: &self.channels[*channel],
            observation,
            residuals,
            metering: *metering,
            is_sound,
        })
    }

    /// Checks the instruments, sets aside those that fail, and compares the rest with the unit's own models.
    pub(crate) fn view<'a>(&mut self, unit: &UnitDay<'a>, classes: &mut Vec<Class>, settings: &Settings) -> Viewed<'a> {
        let (day, mut hours) = (unit.day, Hours::measured(unit.day));
        let named = day.refrigerant.parse().ok();
        let guess =
            || self.guessed_refrigerant.as_ref().and_then(|it| it.parse().ok()).or_else(|| hours.likely_refrigerant());
        let refrigerant = named.or_else(guess);
        self.guessed_refrigerant = refrigerant.filter(|_| named.is_none()).map(|fluid| fluid.to_string());
        hours.derive(refrigerant);

        let mut checks = self.check_points(&hours);
        set_failed_aside(&mut hours, &checks);
        let margins = checks::of_saturation(&hours, named.is_some());
        set_failed_aside(&mut hours, &margins);
        checks.extend(margins);
        // One good day does not clear an instrument, unless only a model can tell that it is good.
        let is_checked =
            |episode: &&Episode| episode.is_raised() && checks.iter().any(|check| check.name == episode.check);
        self.episodes
            .iter()
            .filter(is_checked)
            .filter_map(|it| it.finding.point.parse().ok())
            .for_each(|point| hours.set_aside(point));
        self.follow_flows(&hours);
        // One day's hours are judged together, and a service makes another machine of those that follow it.
        let today = day.start + 1..day.start + DAY;
        let until =
            unit.notes.services.iter().copied().filter(|time| today.contains(time)).min().unwrap_or(Millis::MAX);
        let (balance, bad_hours) = self.check_balance(&mut hours, until, classes, settings);
        hours.discard(&bad_hours);
        let mut views = self.views(&hours, until, classes, settings);
        let scales = self.check_scales(&views, classes);
        if set_failed_aside(&mut hours, &scales) {
            views = self.views(&hours, until, classes, settings);
        }
        checks.extend(balance.into_iter().chain(scales));
        let middle = day.first_time.midpoint(day.last_time);
        let is_healthy = unit.notes.healthy.iter().any(|period| period.contains(&middle));
        Viewed { hours, views, checks, is_healthy, knows_refrigerant: self.guessed_refrigerant.is_none() }
    }

    fn follow_flows(&mut self, hours: &Hours) {
        for (role, days) in FLOWS.into_iter().zip(&mut self.varied_days) {
            let flows: Vec<_> =
                hours.get(None, role).unwrap_or_default().iter().copied().filter(|it| *it > 0.0).collect();
            let (Some(&first), Some(&last)) = (flows.first(), flows.last()) else { continue };
            let is_beyond = |flow: &&f64| {
                **flow > (1.0 + VARIED_FLOW.0) * first.max(last) || **flow < (1.0 - VARIED_FLOW.0) * first.min(last)
            };
            *days += u32::from(flows.iter().filter(is_beyond).count() >= 2);
        }
    }

    pub(crate) fn views(
        &mut self,
        hours: &Hours,
        until: Millis,
        classes: &mut Vec<Class>,
        settings: &Settings,
    ) -> Vec<View> {
        let mut views = Vec::new();
        for circuit in circuits(hours.measured_points()) {
            for mode in [Mode::Cool, Mode::Heat, Mode::Dry] {
                let is_in = |&sample: &usize| {
                    hours.samples.modes[sample] == mode as u32
                        && hours.day.start + Millis::from(hours.samples.hours[sample]) * HOUR < until
                };
                let samples: Vec<_> = hours.running(circuit).filter(is_in).collect();
                if !samples.is_empty() {
                    views.extend(self.view_channel(hours, (circuit, mode), samples, classes, settings));
                }
            }
        }
        views
    }

    fn view_channel(
        &mut self,
        hours: &Hours,
        (circuit, mode): (Option<Circuit>, Mode),
        samples: Vec<usize>,
        classes: &mut Vec<Class>,
        settings: &Settings,
    ) -> Option<View> {
        let letter = circuit.map(Circuit::letter);
        let is_there =
            |point| hours.exactly(point).is_some_and(|values| samples.iter().any(|&it| !values[it].is_nan()));
        let varied @ [varies_cw, ..] = self.varied_days.map(|days| days >= VARIED_FLOW.1);
        let mut layout = Layout::choose(hours, circuit, mode == Mode::Heat, varies_cw, is_there);
        let plain = settings.patterns.iter().flat_map(|it| it.moves()).map(|(sensor, _)| sensor);
        layout.add_plain(
            plain.filter(|name| circuit.is_none() && hours.day.trends.iter().any(|trend| trend.name == *name)),
        );

        let known = self.channels.iter().position(|it| (it.circuit, it.mode) == (letter, mode as u32));
        // A fault's witnesses must not be replaced while it is open.
        let is_free = !self.episodes.iter().any(|it| it.is_raised() && it.check.is_empty());
        let patience = if self.episodes.iter().any(Episode::is_sensor) { DRIVER_LOST.1 } else { DRIVER_LOST.0 };
        let is_outdated = |channel: &Channel| {
            let own = &classes[channel.class].layout;
            let lost_driver = own.drivers != layout.drivers && hours.day.start - channel.last_learnt > patience;
            is_free && layout.is_usable() && (layout.improves_on(own) || lost_driver)
        };
        let channel = match known.filter(|&known| !is_outdated(&self.channels[known])) {
            Some(known) => known,
            None if !layout.is_usable() => return None,
            None => {
                let class = Class::new(layout, hours, circuit, &samples);
                let number = classes.iter().position(|known| known.suits(&class)).unwrap_or_else(|| {
                    classes.push(class);
                    classes.len() - 1
                });
                let first = classes[number].observe(hours, circuit, &samples, None);
                let fresh = Channel::new(letter, mode as u32, (number, &classes[number]), &first);
                match known {
                    Some(known) => self.channels[known] = fresh,
                    None => self.channels.push(fresh),
                }
                known.unwrap_or(self.channels.len() - 1)
            }
        };
        let (own, class) = (&self.channels[channel], &classes[self.channels[channel].class]);
        let mut observation = class.observe(hours, circuit, &samples, Some(own.usual_drivers.map(|(mean, _)| mean)));
        for flow in
            FLOWS.into_iter().zip(varied).filter_map(|(role, varies)| class.layout.position(role).filter(|_| varies))
        {
            observation.readings.iter_mut().for_each(|readings| readings[flow] = f64::NAN);
        }
        let metering = hours.day.metering.parse().ok().or_else(|| own.likely_metering(&class.layout));
        let residuals = own.compare(class, &mut observation, metering);
        Some(View { channel, circuit, samples, observation, residuals, metering })
    }
}
