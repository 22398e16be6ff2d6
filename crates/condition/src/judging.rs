//! Judges one unit's day: weighs its own past against its siblings, follows its episodes, and learns.

use subcool_core::State;
use subcool_hvac::{EquipmentKind, Role};
use subcool_numerics::add_scaled;
use subcool_patterns::{Circumstances, Condenser, Pattern};

use crate::Settings;
use crate::causes::{self, Cause};
use crate::channel::Channel;
use crate::checks;
use crate::class::Class;
use crate::evidence::Evidence;
use crate::examples::Examples;
use crate::following::letter;
use crate::layout::Sink;
use crate::residuals::{Recent, Residuals};
use crate::siblings::Compared;
use crate::tuning::*;
use crate::unit::{Unit, View, Viewed};

/// Under this much subcooling, in K, a circuit is short of refrigerant, so that more is no overcharge.
const SHORT_OF_CHARGE: f64 = 1.5;

pub(crate) struct Context<'a> {
    pub classes: &'a [Class],
    pub settings: &'a Settings,
    pub examples: &'a Examples,
}

/// What one channel's day showed.
#[derive(Debug)]
pub(crate) struct Judged<'a> {
    pub class: &'a Class,
    pub state: State,
    /// `None` if there was no verdict.
    pub residuals: Option<Residuals>,
    /// The strongest evidence, which is 1 at the threshold.
    pub strength: f64,
    /// The fault that it points to, and the first sample that shows it.
    pub fault: Option<(String, usize)>,
}

impl Unit {
    pub(crate) fn judge<'a>(
        &mut self,
        viewed: &Viewed,
        compared: impl Iterator<Item = Compared>,
        context: &Context<'a>,
    ) -> Vec<Judged<'a>> {
        let mut checks = viewed.checks.clone();
        let mut judged = Vec::new();
        for (view, compared) in viewed.views.iter().zip(compared) {
            judged.push(self.judge_view(viewed, view, compared, context));
            let layout = &context.classes[self.channels[view.channel].class].layout;
            if viewed.knows_refrigerant
                && !self.is_vouched_for
                && viewed.hours.samples.modes.iter().all(|&it| it == subcool_hvac::Mode::Cool as u32)
            {
                checks.extend(checks::limits(
                    &viewed.hours,
                    view.circuit,
                    layout,
                    view.metering,
                    view.observation.hours,
                ));
            }
        }
        self.follow_checks(viewed, &checks);
        // A model that was learnt while the fault was there is of the fault.
        let cured = self.episodes.iter().filter(|it| it.finding.end.is_some() && it.was_there_from_the_start());
        let cured: Vec<_> = cured.map(|it| it.finding.circuit.chars().next()).collect();
        self.channels.retain(|channel| !cured.contains(&channel.circuit));
        self.retire_episodes();
        judged
    }

    fn judge_view<'a>(
        &mut self,
        viewed: &Viewed,
        view: &View,
        compared: Compared,
        context: &Context<'a>,
    ) -> Judged<'a> {
        let (channel, hours) = (&mut self.channels[view.channel], view.observation.hours);
        let (number, today) = (channel.class, viewed.hours.day.start);
        let class = &context.classes[number];
        let unjudged = |state| Judged { class, state, residuals: None, strength: 0.0, fault: None };
        let mut errors = vec![0.0; view.residuals.changes.len()];
        if viewed.is_healthy {
            if let Some(siblings) = &compared.siblings {
                let offsets = channel.excused.iter_mut().zip(&siblings.changes).filter(|(_, change)| !change.is_nan());
                offsets.for_each(|(excused, change)| *excused += 0.5 * change);
            }
            channel.vouch(today);
            channel.learn(class, &view.observation, &view.residuals, &errors);
            return unjudged(State::Learning);
        }
        let is_in_range = channel.is_ready() && view.residuals.novelty < OUT_OF_RANGE;
        let obstacle = if channel.is_ready() { State::OutOfRange } else { State::Learning };
        let has_readings = 2 * view.residuals.changes.iter().filter(|it| !it.is_nan()).count() >= errors.len().min(4);
        let (past, siblings) =
            ((is_in_range && has_readings).then_some(compared.past), compared.siblings.filter(|_| has_readings));
        let recent_past = past.as_ref().map(|it| channel.against_past.follow(it, today, hours));
        let recent_siblings = siblings.as_ref().map(|it| channel.against_siblings.follow(it, today, hours));

        let kind = viewed.hours.day.kind.parse().ok().or(Some(if class.layout.serves_water {
            EquipmentKind::Chiller
        } else {
            EquipmentKind::Dx
        }));
        let condenser = if class.layout.sink == Sink::Water { Condenser::Water } else { Condenser::Air };
        let mut patterns = subcool_patterns::select_for(&context.settings.patterns, kind, condenser);
        let learnt = context.examples.patterns((number, class), &patterns);
        patterns.extend(&learnt);
        let circumstances =
            Circumstances { heats: class.layout.heats, metering: view.metering, ..Circumstances::default() };
        let circuit = letter(view.circuit);
        let open = || self.episodes.iter().filter(|it| it.is_raised() && it.finding.circuit == circuit);
        let is_open = |pattern: &Pattern| open().any(|it| it.is_of(&pattern.fault, &pattern.point));
        let explain = |recent: &Option<Residuals>, margin: f64| {
            let explain = |it| {
                causes::explain(class, it, (&patterns, circumstances), &is_open, margin * context.settings.threshold)
            };
            recent.as_ref().map(explain).unwrap_or_default()
        };
        let (mut own, mut by_siblings) = (explain(&recent_past, 1.0), explain(&recent_siblings, SIBLING_MARGIN));
        // Unlike machines differ in ways that fit no pattern.
        by_siblings.retain(|cause| cause.pattern.is_some() && !cause.is_mended);
        if recent_siblings.as_ref().is_some_and(|recent| !accounts_for(&by_siblings, class, recent)) {
            by_siblings.clear();
        }
        // Each site chooses its own water flows: two thirds of a neighbour's is a usual design.
        by_siblings.retain(|cause| !matches!(cause.fault(), "low_condenser_flow" | "low_evaporator_flow"));
        let suspected = own.len();
        own.retain(|cause| {
            !cause.is_mended && !is_a_return_to_health(class, cause, recent_past.as_ref(), recent_siblings.as_ref())
        });
        let has_recovered = own.len() < suspected && own.is_empty();

        let strongest = |causes: &[Cause]| {
            causes.iter().filter(|it| it.pattern.is_some()).map(|it| it.strength).fold(0.0, f64::max)
        };
        let prefers_siblings =
            strongest(&by_siblings) > 1.1 * strongest(&own) || (past.is_none() && siblings.is_some());
        let (causes, recent) = if prefers_siblings { (by_siblings, &recent_siblings) } else { (own, &recent_past) };
        let mut judged = unjudged(if has_readings { obstacle } else { State::BadData });
        if let Some(recent) = recent {
            let evidence = Evidence {
                viewed,
                view,
                class: (number, class),
                past: past.as_ref(),
                siblings: siblings.as_ref(),
                recent,
                prefers_siblings,
            };
            judged.fault = self.follow_causes(&evidence, &causes);
            judged.state = if judged.fault.is_some() { State::Fault } else { State::Normal };
            judged.strength = causes.iter().map(|it| it.strength).fold(0.0, f64::max);
        }

        let mut may_learn = true;
        for episode in self.episodes.iter().filter(|it| it.check.is_empty() && it.finding.circuit == circuit) {
            match episode.signature(number) {
                Some(signature) if episode.is_sensor() && episode.is_raised() => {
                    add_scaled(&mut errors, &signature.changes, 1.0)
                }
                // A suspicion from another mode may have to wait half a year for its test.
                None => may_learn &= !episode.is_raised(),
                Some(_) => may_learn &= !episode.is_raised() && episode.strength < 1.0,
            }
        }
        let channel = &mut self.channels[view.channel];
        if may_learn {
            channel.learn(class, &view.observation, &view.residuals, &errors);
        }
        if let Some(recent) = recent_past.filter(|_| causes.is_empty() && may_learn) {
            let words = adopt_change_for_the_better(channel, class, &recent, has_recovered);
            self.changes.extend(words.map(|words| (today, words)));
        }
        judged.residuals = if prefers_siblings { siblings } else { past };
        judged
    }
}

/// Whether `causes` leave little of the residuals over.
fn accounts_for(causes: &[Cause], class: &Class, residuals: &Residuals) -> bool {
    let mut left = residuals.changes.clone();
    causes.iter().for_each(|cause| add_scaled(&mut left, &cause.signature, -1.0));
    residuals.distance(&class.layout, &left) < LEFT_OVER * residuals.distance(&class.layout, &residuals.changes)
}

/// Whether a change from the unit's own past only undoes a fault that it had all along.
fn is_a_return_to_health(class: &Class, cause: &Cause, past: Option<&Residuals>, siblings: Option<&Residuals>) -> bool {
    let layout = &class.layout;
    let was_short = layout.position(Role::Subcooling).zip(past).is_some_and(|(response, past)| {
        past.expected[response] < SHORT_OF_CHARGE && (0.0..6.0).contains(&past.changes[response])
    });
    let is_like_siblings = siblings.is_some_and(|siblings| {
        let (shown, plainness) = siblings.along(layout, &cause.signature, |response| siblings.changes[response]);
        plainness > THRESHOLD * HOLD && shown < 0.25
    });
    is_like_siblings || (was_short && cause.fault() == "refrigerant_overcharge" && layout.sink == Sink::Air)
}

/// Takes a lasting change for the better as the new normal, and gives its words.
fn adopt_change_for_the_better(
    channel: &mut Channel,
    class: &Class,
    recent: &Residuals,
    has_recovered: bool,
) -> Option<String> {
    let tolerances = class.tolerances();
    let deviations = |response: usize| recent.changes[response] / recent.deviations[response];
    let gain = |response: usize| {
        if has_recovered { deviations(response).abs() } else { -tolerances[response].harm * deviations(response) }
    };
    let best = (0..tolerances.len())
        .filter(|&response| gain(response) >= BETTER.0)
        .max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
    channel.better_days = if best.is_some() { channel.better_days + 1 } else { 0 };
    let best = best.filter(|_| channel.better_days >= BETTER.1)?;
    let is_adopted = |&response: &usize| {
        deviations(response).abs() > 1.5 && (has_recovered || tolerances[response].harm * deviations(response) <= 0.0)
    };
    (0..tolerances.len())
        .filter(is_adopted)
        .for_each(|response| channel.model.shift(response, recent.changes[response]));
    (channel.against_past, channel.better_days) = (Recent::default(), 0);

    let (role, change) = (class.layout.roles().nth(best)??, recent.changes[best]);
    let amount = if tolerances[best].proportional {
        format!("{:.0}%", 100.0 * change.exp_m1().abs())
    } else {
        format!("{:.1} K", change.abs())
    };
    let way = if change > 0.0 { "risen" } else { "fallen" };
    Some(format!(
        "The {} has {way} by {amount}. That is a change for the better, as after a service, and is now taken as normal.",
        role.words()
    ))
}
