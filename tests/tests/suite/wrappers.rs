//! A hand-written type does not hide the output rules of what it wraps.

use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_core::{Context, Violation};
use contract_tests::issues;
use serde::Serialize;

fn even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) {
        Ok(())
    } else {
        Err("it is odd")
    }
}

#[derive(Contract, Serialize)]
struct Pair {
    #[contract(validate = even)]
    size: u8,
}

#[derive(Serialize)]
struct Wrapper<T>(T);

impl<T: Describe> Describe for Wrapper<T> {
    fn shape(context: &mut Context) -> Shape {
        T::shape(context).describe("Wrapped.")
    }
}

#[test]
fn a_wrapper_that_only_describes_has_the_rules_run() {
    #[derive(Contract, Serialize)]
    #[contract(output)]
    struct Report {
        plain: Pair,
        wrapped: Vec<Wrapper<BTreeMap<String, Option<Pair>>>>,
    }
    assert!(Wrapper(Pair { size: 2 }).to_checked_value().is_ok());
    assert_eq!(
        issues(&Wrapper(Pair { size: 1 }).to_checked_value()),
        ["/size custom"]
    );
    let map = BTreeMap::from([("a/b".into(), Some(Pair { size: 1 })), ("c".into(), None)]);
    let report = Report {
        plain: Pair { size: 3 },
        wrapped: vec![Wrapper(map)],
    };
    let invalid = report.to_checked_value().unwrap_err();
    let paths = invalid
        .issues()
        .iter()
        .map(|issue| issue.path().to_string());
    assert_eq!(
        Vec::from_iter(paths),
        ["/plain/size", "/wrapped/0/a~1b/size"]
    );
}

#[derive(Contract, Serialize)]
#[contract(validate = is_counted)]
struct Counted {
    #[serde(skip)]
    count: u8,
}

fn is_counted(counted: &Counted) -> Result<(), &'static str> {
    if counted.count > 0 {
        Ok(())
    } else {
        Err("it is not counted")
    }
}

#[test]
fn a_type_that_does_not_read_back_is_checked_by_its_wrapper() {
    #[derive(Serialize)]
    struct Checking(Vec<Counted>);

    impl Describe for Checking {
        fn shape(context: &mut Context) -> Shape {
            Vec::<Counted>::shape(context)
        }

        fn validate_output(&self) -> Result<(), Violation> {
            Violation::check(&self.0)
        }
    }
    assert!(Wrapper(Counted { count: 1 }).to_checked_value().is_ok());
    let both = Checking(vec![Counted { count: 1 }, Counted { count: 0 }]);
    assert_eq!(issues(&both.to_checked_value()), ["/1 custom"]);
}
