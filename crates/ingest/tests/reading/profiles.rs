use subcool_hvac::{EquipmentKind, Refrigerant};
use subcool_ingest::Profile;

use crate::support::*;

const RP1043: &str = "extends = 'rp1043'\n";

fn chiller() -> String {
    every_minute("TEI,Tsh_suc,PRE,kW,TWED,P_lift,Evap Tons,Unit Status", ["50,9,0,1.68e-45,9,10,1,1"])
}

#[test]
fn the_built_in_profile_fits_any_subset_of_its_columns() {
    let series = read(RP1043, chiller());
    for (name, reading, unit) in [
        ("chw_entering_temp", 10.0, "°C"),
        ("suction_superheat", 5.0, "K"),
        ("suction_pressure", 101.325, "kPa"),
        ("power", 0.0, "kW"),
        ("TWED", 5.0, "K"),
        ("P_lift", 68.9476, "kPa"),
        ("Evap Tons", 3.51685, "kW"),
        ("Unit Status", 1.0, ""),
    ] {
        assert_readings(&series, name, &[reading]);
        assert_eq!(series.table.column(name).unwrap().unit, unit);
    }
    let equipment = series.table.equipment();
    assert_eq!((equipment.kind, equipment.refrigerant), (Some(EquipmentKind::Chiller), Some(Refrigerant::R134a)));
}

#[test]
fn columns_are_selected_and_ignored_by_header_or_role() {
    let kept = |options: &str| names(&read(&format!("{RP1043}[read]\n{options}"), chiller()).table).join(" ");
    assert_eq!(kept("select = ['tei', 'power', 'absent']"), "time chw_entering_temp power");
    assert_eq!(kept("select = ['TEI', 'kW']\nignore = ['power']"), "time chw_entering_temp");
}

#[test]
fn an_extension_can_move_a_role_to_another_column() {
    let profile = format!("{RP1043}columns.TWEI = {{ role = 'chw_entering_temp', unit = 'F' }}");
    let series = read(&profile, every_minute("TEI,TWEI", ["50,59"]));
    assert_readings(&series, "chw_entering_temp", &[15.0]);
    assert_readings(&series, "TEI", &[10.0]);
}

#[test]
fn a_profile_gives_the_sites_air_pressure_and_a_controllers_codes() {
    let profile = "atmosphere_kpa = 84
        [columns]
        LP = { role = 'suction_pressure', unit = 'barg' }
        M = { role = 'mode', states = { 2 = 'cool', DF = 'defrost' } }";
    let series = read(profile, every_minute("LP,M", ["1,2", "2,df", "3,5"]));
    assert_readings(&series, "suction_pressure", &[184.0, 284.0, 384.0]);
    assert_readings(&series, "mode", &[101.0, 103.0, 5.0]);
}

#[test]
fn a_unit_that_does_not_suit_its_role_is_refused() {
    let error = Profile::from_toml("columns.P = { role = 'power', unit = 'psig' }").unwrap_err();
    assert_mentions(&error.to_string(), &["`P`", "power", "psig"]);
}

#[test]
fn a_draft_reads_the_file_as_it_was_read() {
    let local = "Time,Suction Temp (°F),\"Odd \"\"name\"\" (°F)\",HP,Head Pressure [bar(g)],Superheat 1,Superheat 2,M\n\
                 03/04/2026 00:00,50,1,2,3,4,5,2\n";
    let settings = "read = { date_order = 'dmy', timezone = 'Asia/Tokyo', hold_limit = '90s' }\n\
                    columns.M = { role = 'mode', states = { 2 = 'cool' } }";
    for (profile, csv) in [(RP1043, chiller().as_str()), (settings, local)] {
        let series = read(profile, csv);
        let draft = reader(profile).draft_profile(series.table.equipment(), series.report.sensors.iter());
        assert_eq!(read(&draft, csv).table, series.table, "{draft}");
    }
}
