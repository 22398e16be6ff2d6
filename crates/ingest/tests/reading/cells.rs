use crate::support::*;

#[test]
fn usual_spellings_of_a_number() {
    for cell in [
        "-1234.5",
        " -1234.5 ",
        "\"-1,234.5\"",
        "\"-1.234,5\"",
        "\"-1 234,5\"",
        "−1234.5",
        "-1.2345E+03",
        "'-1234.5",
        "-1'234.5",
        "(1234.5)",
        "1234.5-",
        "－１２３４.５",
    ] {
        assert_readings(&read("", every_minute("x", [cell])), "x", &[-1234.5]);
    }
}

#[test]
fn other_cells_decide_what_three_digits_after_a_mark_mean() {
    assert_readings(&read("", "x;y\n1.234;0,5\n"), "x", &[1234.0]);
    assert_readings(&read("", "x;y\n1.234;0.5\n"), "x", &[1.234]);
    assert_readings(&read("", "x;y\n1,234;5\n"), "x", &[1.234]);
    assert_readings(&read("", "x,y\n\"1,234\",0.5\n"), "x", &[1234.0]);
    assert_refused("", "x,y\n\"1,234\",5\n", &["1,234", "--decimal"]);
    assert_readings(&read("read.decimal = 'comma'", "x,y\n\"1,234\",5\n"), "x", &[1.234]);
}

#[test]
fn sentinels_and_status_words_are_dropped_and_counted() {
    let bad = ["-127", "-9999", "65535", "5.8e30", "No Data", "Data Loss", "Comm Fail", "???? 8.9", "8.9 {fault}"];
    let series = read("", every_minute("Suction Temp (°F)", [&["50", "50 {ok}"][..], &bad].concat()));
    assert_readings(&series, "suction_temp", &[&[10.0; 2][..], &[MISSING; 9]].concat());
    let dropped = &series.report.sensors[0].dropped;
    assert_eq!((dropped.values().sum::<usize>(), dropped["-9999"], dropped["No Data"]), (9, 1, 1));
}

#[test]
fn a_reading_may_pass_through_a_sentinels_value() {
    assert_readings(&read("", every_minute("Balance", [-126, -127, -128])), "Balance", &[-126.0, -127.0, -128.0]);
}

#[test]
fn state_words_become_numbers() {
    let series = read(
        "",
        every_minute("Run Status,Mode,Pump", ["ON,Cooling,true", "off,Oil Return,FALSE", "运行,除霜,Running"]),
    );
    assert_readings(&series, "run_status", &[1.0, 0.0, 1.0]);
    assert_readings(&series, "mode", &[101.0, 104.0, 103.0]);
    assert_readings(&series, "Pump", &[1.0, 0.0, 1.0]);
}

#[test]
fn text_and_empty_columns_are_left_out_and_named() {
    let series = read("", every_minute("power,label,spare,dead", ["1,normal,,-127", "2,off,,-127", "3,leak,,-127"]));
    assert_eq!(names(&series.table), ["time", "power"]);
    assert_mentions(&series.report.warnings().concat(), &["`label`", "`spare`", "`dead` (it holds only 3 × -127)"]);
}

#[test]
fn a_row_with_too_many_cells_gives_no_readings() {
    let series = read("", every_minute("x,y", ["1,2", "1,5,2", "3,4,", "5,6"]));
    assert_readings(&series, "y", &[2.0, MISSING, 4.0, 6.0]);
    assert_mentions(&series.report.warnings().concat(), &["too many cells"]);
}

#[test]
fn an_unclosed_quote_does_not_swallow_rows() {
    assert_refused("", every_minute("x,y", ["1,2", "1,2", "3,\"4", "5,6", "7,8"]), &["line 4", "quote"]);
    assert_readings(
        &read("", every_minute("x,remark", ["1,\"two\nlines\"", "2,5\" pipe", "3,"])),
        "x",
        &[1.0, 2.0, 3.0],
    );
}
