//! What a sensor can measure on a vapour-compression machine. One line of the table below adds a role.

use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::Quantity;

/// What a point is to the judgement of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Set by the weather or the building. It explains responses.
    Condition,
    /// Set by the machine's controls. It explains responses, and is never evidence.
    Control,
    /// What the machine makes of both, and so the evidence of its health.
    Response,
}

macro_rules! roles {
    ($($role:ident: $quantity:ident, $part:ident, $words:literal, [$($alias:literal),* $(,)?];)*) => {
        /// A column named after a role has that role, and is in its quantity's unit.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Display, EnumString, IntoStaticStr, VariantArray, VariantNames)]
        #[strum(serialize_all = "snake_case")]
        pub enum Role {
            $($role),*
        }

        impl Role {
            pub fn name(self) -> &'static str {
                self.into()
            }

            pub fn quantity(self) -> Quantity {
                match self { $(Self::$role => Quantity::$quantity),* }
            }

            pub fn part(self) -> Part {
                match self { $(Self::$role => Part::$part),* }
            }

            /// As a technician would say it.
            pub fn words(self) -> &'static str {
                match self { $(Self::$role => $words),* }
            }

            /// What exports call it, with the words of each name in any order.
            pub fn aliases(self) -> &'static [&'static str] {
                match self { $(Self::$role => &[$($alias),*]),* }
            }
        }
    };
}

// Brick classes and Haystack tag sets are among the aliases. Condenser water "supply" and "return" are left out on
// purpose: sites use them in opposite senses.
roles! {
    SuctionTemp: Temperature, Response, "suction temperature", [
        "suction temp", "suction line temp", "suction pipe temp", "compressor suction temp", "吸气温度",
        "回气温度",
    ];
    DischargeTemp: Temperature, Response, "discharge temperature", [
        "discharge temp", "discharge line temp", "discharge pipe temp", "compressor discharge temp",
        "排气温度",
    ];
    SuctionPressure: Pressure, Response, "suction pressure", [
        "suction pressure", "compressor suction pressure", "evap pressure", "evaporating pressure",
        "low pressure", "low side pressure", "吸气压力", "蒸发压力", "蒸发器压力", "低压压力", "低压",
    ];
    DischargePressure: Pressure, Response, "discharge pressure", [
        "discharge pressure", "compressor discharge pressure", "cond pressure",
        "condensing pressure", "head pressure", "high pressure", "high side pressure", "排气压力",
        "冷凝压力", "冷凝器压力", "高压压力", "高压",
    ];
    EvaporatingTemp: Temperature, Response, "evaporating temperature", [
        "evaporating temp", "evaporation temp", "evap temp", "evap saturated temp",
        "saturated suction temp", "saturated evaporating temp", "sst", "蒸发温度", "蒸发器饱和温度", "低压饱和温度",
    ];
    CondensingTemp: Temperature, Response, "condensing temperature", [
        "condensing temp", "cond temp", "cond saturated temp", "saturated discharge temp",
        "saturated condensing temp", "sct", "sdt", "冷凝温度", "冷凝器饱和温度", "高压饱和温度",
    ];
    LiquidLineTemp: Temperature, Response, "liquid line temperature", [
        "liquid line temp", "liquid temp", "liquid pipe temp", "llt", "液管温度", "液体温度",
    ];
    Subcooling: TemperatureDifference, Response, "subcooling", [
        "subcooling", "sub cooling", "subcooling temp", "liquid subcooling", "cond subcooling",
        "过冷度",
    ];
    SuctionSuperheat: TemperatureDifference, Response, "suction superheat", [
        "superheat", "super heat", "superheat temp", "suction superheat", "suction super heat",
        "suction superheat temp", "evap superheat", "compressor suction superheat", "ssh", "吸气过热度",
        "过热度",
    ];
    DischargeSuperheat: TemperatureDifference, Response, "discharge superheat", [
        "discharge superheat", "discharge super heat", "discharge superheat temp",
        "compressor discharge superheat", "dsh", "排气过热度",
    ];
    ChwEnteringTemp: Temperature, Condition, "chilled water entering temperature", [
        "chilled water entering temp", "chilled water return temp", "evap water entering temp",
        "evap entering temp", "evap chilled water entering temp", "chilled liquid entering temp",
        "chilled liquid return temp", "chwrt", "echwt", "rchlt", "冷冻水回水温度", "冷冻水进水温度", "冷冻回水温度",
        "冷冻进水温度", "蒸发器进水温度",
    ];
    ChwLeavingTemp: Temperature, Condition, "chilled water leaving temperature", [
        "chilled water leaving temp", "chilled water supply temp", "chilled water discharge temp",
        "evap water leaving temp", "evap leaving temp", "evap chilled water leaving temp",
        "chilled liquid leaving temp", "chwst", "lchwt", "lchlt", "冷冻水供水温度", "冷冻水出水温度", "冷冻供水温度",
        "冷冻出水温度", "蒸发器出水温度",
    ];
    CwEnteringTemp: Temperature, Condition, "condenser water entering temperature", [
        "cond water entering temp", "cond entering temp", "cooling water entering temp", "ecwt",
        "冷却水进水温度", "冷却进水温度", "冷凝器进水温度",
    ];
    CwLeavingTemp: Temperature, Response, "condenser water leaving temperature", [
        "cond water leaving temp", "cond leaving temp", "cooling water leaving temp", "lcwt",
        "冷却水出水温度", "冷却出水温度", "冷凝器出水温度",
    ];
    ChwFlow: Flow, Response, "chilled water flow", [
        "chilled water flow", "chilled water flow rate", "chilled water supply flow",
        "chilled water leaving flow", "evap water flow", "evap water flow rate", "evap flow",
        "冷冻水流量",
    ];
    CwFlow: Flow, Response, "condenser water flow", [
        "cond water flow", "cond water flow rate", "cond water leaving flow", "cond flow",
        "cooling water flow", "冷却水流量",
    ];
    EvapApproach: TemperatureDifference, Response, "evaporator approach", [
        "evap approach", "evap approach temp", "evap small temp difference", "蒸发器趋近温度", "蒸发器小温差",
        "蒸发器端差",
    ];
    CondApproach: TemperatureDifference, Response, "condenser approach", [
        "cond approach", "cond approach temp", "cond small temp difference", "冷凝器趋近温度", "冷凝器小温差",
        "冷凝器端差",
    ];
    OutdoorTemp: Temperature, Condition, "outdoor temperature", [
        "outdoor temp", "outdoor air temp", "oat", "室外温度", "环境温度", "室外环境温度", "室外干球温度",
    ];
    ReturnAirTemp: Temperature, Condition, "return air temperature", ["return air temp", "rat", "回风温度"];
    SupplyAirTemp: Temperature, Response, "supply air temperature", [
        "supply air temp", "discharge air temp", "saturated", "dat", "送风温度", "出风温度",
    ];
    Power: Power, Response, "power", [
        "power", "compressor power", "electric power", "active power", "electric active power",
        "input power", "total power", "power input", "total active power", "power consumption",
        "motor power", "compressor motor power", "demand power", "electric demand",
        "功率", "有功功率", "输入功率", "总功率", "压缩机功率",
    ];
    RunStatus: Unitless, Control, "run status", [
        "run status", "run", "status", "on off", "on off status", "compressor status",
        "compressor run status", "compressor run", "compressor on", "compressor on off",
        "cooling status", "运行状态",
        "开关状态", "启停状态", "压缩机状态", "压缩机运行状态",
    ];
    Mode: Unitless, Control, "mode", [
        "mode", "mode status", "operating mode", "operation mode", "operating mode status",
        "run mode", "hvac mode", "运行模式", "工作模式", "模式",
    ];
    CompressorSpeed: Unitless, Control, "compressor speed", [
        "compressor speed", "compressor run speed", "压缩机频率", "压缩机转速", "压缩机运行频率",
    ];
    EevPosition: Unitless, Response, "expansion valve position", [
        "eev position", "eev", "expansion valve position", "electronic expansion valve position",
        "电子膨胀阀开度", "膨胀阀开度",
    ];
    OilSumpTemp: Temperature, Response, "oil sump temperature", [
        "oil sump temp", "oil tank temp", "oil temp", "油槽温度", "油箱温度", "油温",
    ];
    OilFeedTemp: Temperature, Response, "oil feed temperature", ["oil feed temp", "oil supply temp", "供油温度"];
    HwEnteringTemp: Temperature, Condition, "hot water entering temperature", [
        "hot water entering temp", "hot water return temp", "heating return temp", "hwrt", "热水回水温度", "热水进水温度",
    ];
    HwLeavingTemp: Temperature, Condition, "hot water leaving temperature", [
        "hot water leaving temp", "hot water supply temp", "heating flow temp", "flow temp", "hwst", "热水供水温度",
        "热水出水温度",
    ];
    HwFlow: Flow, Response, "hot water flow", [
        "hot water flow", "hot water flow rate", "hot water supply flow", "热水流量",
    ];
    Load: Power, Condition, "load", [
        "load", "cooling load", "evap load", "compressor load", "capacity", "cooling capacity",
        "cooling output", "cooling power", "chilled water load", "tonnage", "制冷量", "冷量", "冷负荷", "负荷",
    ];
    LoadPercent: Unitless, Condition, "load in percent", [
        "percent load", "percent capacity", "percent full load", "compressor percent load", "负荷率", "负载率",
        "负荷百分比",
    ];
    CompressorsRunning: Unitless, Control, "compressors running", [
        "compressors run", "compressors on", "active compressors", "number compressors run",
        "compressor run number", "compressor stages", "cooling stages", "压缩机运行台数",
    ];
    FansRunning: Unitless, Control, "fans running", [
        "fans run", "fans on", "number fans run", "fan stages", "cond fans run", "cond fans on",
        "number cond fans run", "cond fan stages", "cond fan stage", "outdoor fans run", "冷凝风机运行台数",
    ];
    FanSpeed: Unitless, Control, "outdoor fan speed", [
        "fan speed", "cond fan speed", "outdoor fan speed", "室外风机转速", "冷凝风机转速",
    ];
    ChwDeltaT: TemperatureDifference, Response, "chilled water ΔT", [
        "chilled water delta temp", "chilled water dt", "evap water delta temp", "冷冻水温差",
    ];
    CwDeltaT: TemperatureDifference, Response, "condenser water ΔT", [
        "cond water delta temp", "cond water dt", "冷却水温差",
    ];
    Cop: Unitless, Response, "efficiency (COP)", ["cop", "cooling cop"];
}
