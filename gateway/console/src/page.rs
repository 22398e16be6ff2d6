//! What all pages share: templates, styles and scripts.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};

macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),+]
    };
}

/// Each file's name and text.
type Files = &'static [(&'static str, &'static str)];

const TEMPLATES: Files = files!("templates": "base.html", "console.html", "document.html", "fleet.html", "unit.html");

const STYLES: Files = files!("assets/styles": "base.css", "charts.css", "document.css", "fleet.css", "unit.css");
const UPLOT_STYLE: &str = include_str!("../vendor/uplot/uPlot.min.css");
const UPLOT: &str =
    concat!("/*\n", include_str!("../vendor/uplot/LICENSE"), "*/\n", include_str!("../vendor/uplot/uPlot.iife.min.js"));

// A module comes after those that it imports.
const SHARED_SCRIPT: Files = files!("assets/shared": "dom.js", "format.js", "clock.js", "gestures.js", "plot.js");
pub(crate) const MODEL_SCRIPT: Files =
    files!("assets/model": "looks.js", "lines.js", "names.js", "points.js", "main.js");
pub(crate) const FLEET_SCRIPT: Files = files!("assets":
    "fleet/address.js", "fleet/source.js", "fleet/states.js", "fleet/list.js", "fleet/filters.js", "fleet/events.js",
    "fleet/dialog.js", "fleet/actions.js", "fleet/overview.js", "fleet/tools.js", "unit/layer.js", "unit/looks.js",
    "unit/marks.js", "unit/time-chart.js", "unit/belief-chart.js", "unit/point-chart.js", "unit/history.js",
    "unit/controls.js", "unit/incident.js", "unit/work-order.js", "unit/page.js", "main.js"
);

/// Renders `template` with `page` as its variable of that name. `modules` find `data` as JSON in the element `#data`.
/// With no modules, the page has no script at all.
pub(crate) fn render(template: &str, page: impl Serialize, modules: Files, data: impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source).map_err(Error::internal)?;
    }
    let script = if modules.is_empty() { String::new() } else { bundle(modules) };
    let values = context! {
        page => Serde(page),
        style => STYLES.iter().fold(UPLOT_STYLE.to_owned(), |all, (_, style)| all + style),
        script_hash => BASE64_STANDARD.encode(Sha256::digest(&script)),
        script => script,
        // With no `<` in it, nothing in the data can end its element.
        data => serde_json::to_string(&data).map_err(Error::internal)?.replace('<', "\\u003c"),
        version => env!("CARGO_PKG_VERSION"),
    };
    environment.get_template(template).and_then(|template| template.render(values)).map_err(Error::internal)
}

/// One module out of many, since a page is one file. They then share one scope, and need no imports.
fn bundle(modules: Files) -> String {
    let mut in_import = false;
    let is_code = |line: &&str| {
        let is_import = in_import || line.starts_with("import ");
        in_import = is_import && !line.ends_with(';');
        !is_import
    };
    // Browsers hash a script after turning its line ends, which Git may have changed, into line feeds.
    let lines = SHARED_SCRIPT.iter().chain(modules).flat_map(|(_, text)| text.lines()).filter(is_code);
    UPLOT.lines().chain(lines).join("\n")
}
