//! What all pages share: templates, styles and scripts.

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};

const TEMPLATES: [(&str, &str); 4] = [
    ("base.html", include_str!("../templates/base.html")),
    ("fleet.html", include_str!("../templates/fleet.html")),
    ("unit.html", include_str!("../templates/unit.html")),
    ("model.html", include_str!("../templates/model.html")),
];

const STYLE: &str = concat!(
    include_str!("../vendor/uplot/uPlot.min.css"),
    include_str!("../assets/base.css"),
    include_str!("../assets/fleet.css"),
    include_str!("../assets/charts.css"),
);

/// Every page's script starts with these.
const LIBRARIES: &str = concat!(
    "/*\n",
    include_str!("../vendor/uplot/LICENSE"),
    "*/\n",
    include_str!("../vendor/uplot/uPlot.iife.min.js"),
    include_str!("../assets/dom.js"),
    include_str!("../assets/format.js"),
    include_str!("../assets/charts.js"),
);

/// Renders `template` with `page` as its variable of that name. `script` finds `data` as JSON in the element `#data`.
pub(crate) fn render(template: &str, page: impl Serialize, script: &str, data: impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source).map_err(Error::internal)?;
    }
    // Browsers hash a script after turning its line ends, which Git may have changed, into line feeds.
    let script = [LIBRARIES, script].concat().replace("\r\n", "\n");
    let values = context! {
        page => Serde(page),
        style => STYLE,
        script_hash => BASE64_STANDARD.encode(Sha256::digest(&script)),
        script => script,
        // With no `<` in it, nothing in the data can end its element.
        data => serde_json::to_string(&data).map_err(Error::internal)?.replace('<', "\\u003c"),
        version => env!("CARGO_PKG_VERSION"),
    };
    environment.get_template(template).and_then(|template| template.render(values)).map_err(Error::internal)
}
