use subcool_hvac::{EquipmentKind, Role};
use subcool_ingest::{Profile, ReadOptions, Reader};

use crate::support::*;

fn role_of(header: &str) -> Option<Role> {
    let reader = Reader::new(Profile::default(), ReadOptions { report_mapping_errors: true, ..ReadOptions::default() });
    let readings = reader.read(&[file("unit.csv", every_minute(&format!("\"{header}\",x"), ["1,1"]))]).unwrap();
    readings.series[0].report.sensors[0].role()
}

#[test]
fn usual_point_names_have_their_roles() {
    use Role::*;
    for (header, role) in [
        ("SUCTION TEMPERATURE", SuctionTemp),
        ("Building A/RTU-7/SuctTemp", SuctionTemp),
        ("Temperature (suction)", SuctionTemp),
        ("T_suction", SuctionTemp),
        ("Comp Disch Press", DischargePressure),
        ("Sat Suction Temp", EvaporatingTemp),
        ("Discharge Superheat", DischargeSuperheat),
        ("Sub-cooling", Subcooling),
        ("CH-1.CHWS-T.Present Value", ChwLeavingTemp),
        ("CHWRT", ChwEnteringTemp),
        ("Evap Leaving Water Temp", ChwLeavingTemp),
        ("OA-T", OutdoorTemp),
        ("SAT", SupplyAirTemp),
        ("Discharge Air Temp", SupplyAirTemp),
        ("Chiller kW", Power),
        ("Plant/CH-2/Power", Power),
        ("CH-1 Entering Cond Water (°F)", CwEnteringTemp),
        ("Suction (psig)", SuctionPressure),
        ("CHW (gpm)", ChwFlow),
        ("Evap Sat Rfgt Temp (°F)", EvaporatingTemp),
        ("Cond LWT (°F)", CwLeavingTemp),
        ("Leaving Chilled Liquid Temp (°F)", ChwLeavingTemp),
        ("Cooling Water Inlet Temp (°C)", CwEnteringTemp),
        ("Motor Kilowatts", Power),
        ("Compressor Frequency (Hz)", CompressorSpeed),
        ("EXV Position (%)", EevPosition),
        ("brick:Entering_Chilled_Water_Temperature_Sensor", ChwEnteringTemp),
        ("Leaving_Condenser_Water_Temperature_Sensor", CwLeavingTemp),
        ("Outside_Air_Temperature_Sensor", OutdoorTemp),
        ("Electric_Power_Sensor", Power),
        ("leaving chilled water temp sensor point", ChwLeavingTemp),
        ("condenser water entering temp sensor", CwEnteringTemp),
        ("elec active power sensor", Power),
        ("1#冷机冷冻水出水温度(℃)", ChwLeavingTemp),
        ("冷却水进水温度", CwEnteringTemp),
        ("排气过热度", DischargeSuperheat),
        ("压缩机频率", CompressorSpeed),
        ("OutAirTemp", OutdoorTemp),
        ("SuplAirTemp", SupplyAirTemp),
        ("Rtrn Air Tmp", ReturnAirTemp),
        ("DSCHRG PRSS", DischargePressure),
        ("CHWFLO", ChwFlow),
        ("Demand Kilowatts", Power),
        ("kW", Power),
        ("[Suction gas (BT17)][°C]", SuctionTemp),
        ("Hot gas (BT14) [°C]", DischargeTemp),
        ("CLG1-S", RunStatus),
        ("sensor.garage_heat_pump_power", Power),
        ("Air-Cooled Chiller 2 Suction Pressure", SuctionPressure),
        ("HWS Temp", HwLeavingTemp),
        ("Heating Water Return Temperature", HwEnteringTemp),
        ("HW Flow (gpm)", HwFlow),
        ("Cooling Load (kW)", Load),
        ("Tons", Load),
        ("Evap Tons", Load),
        ("Chiller Load (%)", LoadPercent),
        ("% Capacity", LoadPercent),
        ("Cond Fans Running", FansRunning),
        ("Outdoor Fan Speed (rpm)", FanSpeed),
        ("Compressors Running", CompressorsRunning),
        ("CHW Delta T (°F)", ChwDeltaT),
    ] {
        assert_eq!(role_of(header), Some(role), "{header}");
    }
}

#[test]
fn names_that_only_resemble_a_role_stay_plain() {
    for header in [
        "Pressure",
        "Temperature",
        "Current",
        "Volume Flow RateRMS",
        "Condenser Water Supply Temp",
        "Condenser Water Return Temp",
        "CWS Temp",
        "Return Condenser Liquid Temp (°F)",
        "Supply Air (setpoint) (°F)",
        "Pump Motor Power (kW)",
        "CHW Supply Temp Setpoint",
        "Supply Air Temp (setpoint)",
        "Max Discharge Temp",
        "Pump Discharge Pressure (psi)",
        "Outdoor Air Wet Bulb Temp",
        "Lighting Power",
        "CH-1 Fan Power",
        "Power (%)",
        "Power (kWh)",
        "Power Factor",
        "kW/Ton",
        "Chiller kW/Ton",
        "Load",
        "Cond Tons",
        "Building Load (tons)",
        "Supply Fan Speed",
        "Indoor Unit 1 Fan Speed",
        "Domestic Hot Water Supply Temp",
        "Heat Pump Water Pump Power",
        "Suction Temp Setpt",
        "SF-S",
        "Filter Status",
        "Low Pressure Switch",
        "冷却水回水温度",
        "冷冻水出水温度设定",
        "冷冻泵功率",
    ] {
        assert_eq!(role_of(header), None, "{header}");
    }
}

#[test]
fn two_like_sensors_are_neither_merged_nor_picked_from() {
    for headers in [["Suction Temp 1 (°C)", "Suction Temp 2 (°C)"], ["Suction Temp A", "Suction Temp B"]] {
        let series = read("", every_minute(&headers.join(","), ["5,9"]));
        assert_eq!(names(&series.table)[1..], headers);
        assert_mentions(&series.report.warnings().concat(), &[headers[0], headers[1], "suction_temp"]);
    }
    let twice = read("", every_minute("power,power", ["5,9"]));
    assert_eq!((twice.table.role(Role::Power), twice.table.sensors().count()), (None, 2));
}

#[test]
fn a_profile_settles_a_contested_role() {
    let csv = every_minute("Suction Temp 1 (°C),Suction Temp 2 (°C)", ["5,9"]);
    assert_readings(&read("columns.'Suction Temp 2 (°C)'.role = 'suction_temp'", &csv), "suction_temp", &[9.0]);
    let both =
        "columns.'Suction Temp 1 (°C)'.role = 'suction_temp'\ncolumns.'Suction Temp 2 (°C)'.role = 'suction_temp'";
    assert_refused(both, &csv, &["Suction Temp 1", "Suction Temp 2"]);
}

#[test]
fn a_status_of_other_words_or_codes_is_not_the_run_status() {
    assert_readings(&read("", every_minute("Status,Run Status", ["OK,On", "Alarm,Off"])), "run_status", &[1.0, 0.0]);
    assert_readings(&read("", every_minute("Unit Status", [1, 20])), "Unit Status", &[1.0, 20.0]);
}

#[test]
fn the_kind_follows_from_the_roles() {
    let kind = |headers| read("", every_minute(headers, ["1,1"])).table.equipment().kind;
    assert_eq!(kind("chw_flow,power"), Some(EquipmentKind::Chiller));
    assert_eq!(kind("compressor_speed,eev_position"), Some(EquipmentKind::Vrf));
    assert_eq!(kind("supply_air_temp,power"), Some(EquipmentKind::Dx));
    assert_eq!(kind("x,y"), None);
}

#[test]
fn units_of_measure_convert_by_their_definitions() {
    for (header, cell, role, expected) in [
        ("Suction Temp (K)", "283.15", "suction_temp", 10.0),
        ("suction_temp_degF", "212", "suction_temp", 100.0),
        ("Suction Temp ℉", "32", "suction_temp", 0.0),
        ("Suction Temp", "50 deg F", "suction_temp", 10.0),
        ("Subcooling [Δ°F]", "18", "subcooling", 10.0),
        ("Subcooling (°C)", "4", "subcooling", 4.0),
        ("Suction Pressure (psia)", "14.69595", "suction_pressure", 101.325),
        ("Suction Pressure [bar(g)]", "1", "suction_pressure", 201.325),
        ("Suction Pressure Abs (MPa)", "1", "suction_pressure", 1000.0),
        ("吸气压力（kgf/cm² 表压）", "1", "suction_pressure", 199.3915),
        ("CHW Flow (m³/h)", "36", "chw_flow", 10.0),
        ("CHW Flow l/min", "120", "chw_flow", 2.0),
        ("Power W", "1500", "power", 1.5),
        ("Suction Temp (degrees-fahrenheit)", "212", "suction_temp", 100.0),
        ("Suction Pressure (pounds-force-per-square-inch gauge)", "0", "suction_pressure", 101.325),
        ("chw_flow_liters_per_second", "2", "chw_flow", 2.0),
        ("CHW Flow [imperial-gallons-per-minute]", "60", "chw_flow", 4.54609),
        ("Cooling Load (tons_refrigeration)", "1", "load", 3.51685),
        ("Power (megawatts)", "1", "power", 1000.0),
    ] {
        assert_readings(&read("", every_minute(header, [cell])), role, &[expected]);
    }
}

#[test]
fn a_plain_sensor_keeps_its_header_and_its_unit() {
    let series = read("", every_minute("Bearing (°F)", [150]));
    assert_readings(&series, "Bearing (°F)", &[150.0]);
    assert_eq!(series.table.columns()[1].unit, "°F");
}

#[test]
fn a_temperature_with_no_unit_is_celsius_unless_it_looks_otherwise() {
    assert_mentions(&read("", every_minute("CHWS Temp", [7; 5])).report.warnings().concat(), &["`CHWS Temp` in °C"]);
    assert_refused("", every_minute("CHWS Temp", [44; 5]), &["CHWS Temp", "°F"]);
    assert_refused("", every_minute("Superheat,Suction Temp (°F)", ["10,50"]), &["Superheat", "°F"]);
}

#[test]
fn a_unit_that_is_not_known_is_refused_by_name() {
    for (header, unit) in [("CHW Flow", "kg/s"), ("Power", "hp"), ("Power", "Lusecs"), ("Suction Temp", "0.1°C")] {
        let stated = format!("{header} ({unit})");
        assert_refused("", every_minute(&stated, [5]), &[&format!("`{unit}`")]);
        assert_refused("", format!("time,{header},x\n,{unit},kW\n{},5,5\n", minute(0)), &[&format!("`{unit}`")]);
        assert_refused("", every_minute("point,value,units", [format!("{header},5,{unit}")]), &[&format!("`{unit}`")]);
    }
    assert_readings(
        &read("columns.'Power (hp)' = { role = 'power', unit = 'W' }", every_minute("Power (hp)", [5])),
        "power",
        &[0.005],
    );
    for header in ["OAT (Roof)", "OAT (BT1)", "OAT (avg)", "OAT (LGR S/N: 102)"] {
        assert_readings(&read("", every_minute(header, [5])), "outdoor_temp", &[5.0]);
    }
}
