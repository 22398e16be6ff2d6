//! The refrigerants that are known. To add one, add its line below and run `generate_tables.py`, which reads this file.

use std::sync::LazyLock;

use strum::{Display, VariantArray};

use super::Saturation;

macro_rules! refrigerants {
    ($($id:ident: $number:literal, $coolprop:literal, $coldest:literal to $hottest:literal, [$($alias:literal),*];)*) => {
        /// It is shown by its ASHRAE number, and read from that in any usual spelling.
        #[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash, VariantArray)]
        pub enum Refrigerant {
            $(#[strum(to_string = $number)] $id),*
        }

        impl Refrigerant {
            pub(super) fn names(self) -> &'static [&'static str] {
                match self { $(Self::$id => &[$number, $($alias),*]),* }
            }
        }

        impl Saturation {
            pub fn of(refrigerant: Refrigerant) -> &'static Self {
                match refrigerant {
                    $(Refrigerant::$id => {
                        const TEXT: &str = include_str!(concat!("../../tables/", stringify!($id), ".csv"));
                        static TABLE: LazyLock<Saturation> = LazyLock::new(|| Saturation::parse(TEXT));
                        &TABLE
                    })*
                }
            }
        }
    };
}

// Each line has the number, the fluid in CoolProp (a blend may be given by mass), the table's range in °C, and other
// names. The range stops a few kelvin short of the critical point, where the curves turn too sharply to interpolate.
refrigerants! {
    R11: "R-11", "R11", -40 to 100, [];
    R12: "R-12", "R12", -60 to 108, [];
    R22: "R-22", "R22", -60 to 93, [];
    R32: "R-32", "R32", -60 to 76, [];
    R123: "R-123", "R123", -40 to 100, [];
    R134a: "R-134a", "R134a", -60 to 98, [];
    R152a: "R-152a", "R152A", -60 to 109, [];
    R245fa: "R-245fa", "R245fa", -40 to 130, [];
    R290: "R-290", "n-Propane", -60 to 92, ["propane"];
    R404A: "R-404A", "R404A", -60 to 69, [];
    R407A: "R-407A", "R407A.mix", -60 to 77, [];
    R407C: "R-407C", "R407C", -60 to 82, [];
    R407F: "R-407F", "R407F.mix", -60 to 77, [];
    R407H: "R-407H", "R407H.mix", -60 to 81, [];
    R410A: "R-410A", "R410A", -60 to 69, [];
    R417A: "R-417A", "R417A.mix", -60 to 82, [];
    R422D: "R-422D", "R422D.mix", -60 to 75, [];
    R427A: "R-427A", "R427A.mix", -60 to 80, [];
    R448A: "R-448A", "R448A.mix", -60 to 77, [];
    R449A: "R-449A", "R449A.mix", -60 to 77, [];
    R450A: "R-450A", "R450A.mix", -60 to 100, [];
    R452A: "R-452A", "R452A.mix", -60 to 70, [];
    R452B: "R-452B", "R452B.mix", -60 to 73, [];
    R454A: "R-454A", "R454A.mix", -60 to 77, [];
    R454B: "R-454B", "R454B.mix", -60 to 74, [];
    R454C: "R-454C", "R454C.mix", -60 to 81, [];
    R455A: "R-455A", "R455A.mix", -50 to 79, [];
    R500: "R-500", "R500.mix", -60 to 97, [];
    R502: "R-502", "R502.mix", -60 to 76, [];
    R507A: "R-507A", "R507A", -60 to 68, ["R-507"];
    R513A: "R-513A", "R513A.mix", -60 to 90, [];
    R515B: "R-515B", "R1234ze(E) 91.1 + R227EA 8.9", -60 to 103, [];
    R600a: "R-600a", "IsoButane", -60 to 120, ["isobutane"];
    R717: "R-717", "Ammonia", -60 to 110, ["ammonia", "NH3"];
    R744: "R-744", "CarbonDioxide", -55 to 28, ["carbon dioxide", "CO2"];
    R1224ydZ: "R-1224yd(Z)", "R1224YDZ", -10 to 130, ["R-1224yd"];
    R1233zdE: "R-1233zd(E)", "R1233zd(E)", -40 to 130, ["R-1233zd"];
    R1234yf: "R-1234yf", "R1234yf", -60 to 91, [];
    R1234zeE: "R-1234ze(E)", "R1234ze(E)", -60 to 106, ["R-1234ze"];
    R1270: "R-1270", "Propylene", -60 to 87, ["propylene", "propene"];
    R1336mzzZ: "R-1336mzz(Z)", "R1336mzz(Z)", -20 to 150, [];
}
