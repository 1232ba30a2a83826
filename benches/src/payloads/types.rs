//! The types of the calls. Each has the same constraints for contract and for garde.
#![allow(dead_code, reason = "the fields are decoded, never read")]

use contract_core::Contract;
use garde::Validate;

#[derive(Contract, serde::Deserialize, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    Normal,
    High,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Edit {
    #[contract(length(min = 1))]
    #[garde(length(chars, min = 1))]
    file_path: String,
    old_string: String,
    new_string: String,
    replace_all: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Project {
    #[contract(length(min = 1, max = 80))]
    #[garde(length(chars, min = 1, max = 80))]
    title: String,
    #[garde(dive)]
    owner: Person,
    #[contract(length(max = 50))]
    #[garde(dive, length(max = 50))]
    tasks: Vec<Task>,
    archived: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Person {
    #[contract(length(min = 1))]
    #[garde(length(chars, min = 1))]
    name: String,
    #[contract(range(min = 1))]
    #[garde(range(min = 1))]
    id: u64,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Task {
    #[contract(length(min = 1, max = 200))]
    #[garde(length(chars, min = 1, max = 200))]
    summary: String,
    priority: Priority,
    #[contract(range(min = 0, max = 1000))]
    #[garde(range(min = 0.0, max = 1000.0))]
    hours: f64,
    #[contract(length(max = 10))]
    #[garde(length(max = 10))]
    labels: Vec<String>,
    #[garde(dive)]
    assignee: Option<Person>,
    done: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Table {
    #[contract(length(min = 1))]
    #[garde(dive, length(min = 1))]
    rows: Vec<Row>,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Row {
    #[contract(range(min = 1))]
    #[garde(range(min = 1))]
    id: u32,
    #[contract(length(min = 1, max = 40))]
    #[garde(length(chars, min = 1, max = 40))]
    name: String,
    #[contract(range(min = 0, max = 100))]
    #[garde(range(min = 0.0, max = 100.0))]
    score: f64,
    active: bool,
}

#[derive(Contract, serde::Deserialize, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Backlog,
    InProgress,
    InReview,
    Blocked,
    Done,
    Cancelled,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Moves {
    #[contract(length(min = 1))]
    #[garde(length(min = 1))]
    moves: Vec<Move>,
}

#[derive(Contract, serde::Deserialize)]
pub struct Move {
    from: Status,
    to: Status,
    priority: Priority,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Search {
    #[contract(length(min = 1, max = 10))]
    #[garde(length(min = 1, max = 10))]
    terms: Vec<String>,
    include: Vec<String>,
    exclude: Vec<String>,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Route {
    #[garde(dive)]
    points: Vec<Point>,
}

#[derive(Contract, serde::Deserialize, Validate)]
pub struct Point {
    #[contract(range(min = -90, max = 90))]
    #[garde(range(min = -90.0, max = 90.0))]
    lat: f64,
    #[contract(range(min = -180, max = 180))]
    #[garde(range(min = -180.0, max = 180.0))]
    lon: f64,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Letter {
    #[contract(length(min = 1, max = 200))]
    #[garde(length(chars, min = 1, max = 200))]
    subject: String,
    paragraphs: Vec<String>,
}

/// eserde brings its own `Deserialize`, so it gets a copy of each type.
pub mod copies {
    #[derive(eserde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    pub enum Priority {
        Low,
        Normal,
        High,
    }

    #[derive(eserde::Deserialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Status {
        Backlog,
        InProgress,
        InReview,
        Blocked,
        Done,
        Cancelled,
    }

    #[derive(eserde::Deserialize)]
    pub struct Edit {
        file_path: String,
        old_string: String,
        new_string: String,
        replace_all: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Project {
        title: String,
        owner: Person,
        tasks: Vec<Task>,
        archived: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Person {
        name: String,
        id: u64,
    }

    #[derive(eserde::Deserialize)]
    pub struct Task {
        summary: String,
        priority: Priority,
        hours: f64,
        labels: Vec<String>,
        assignee: Option<Person>,
        done: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Table {
        rows: Vec<Row>,
    }

    #[derive(eserde::Deserialize)]
    pub struct Row {
        id: u32,
        name: String,
        score: f64,
        active: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Moves {
        moves: Vec<Move>,
    }

    #[derive(eserde::Deserialize)]
    pub struct Move {
        from: Status,
        to: Status,
        priority: Priority,
    }

    #[derive(eserde::Deserialize)]
    pub struct Search {
        terms: Vec<String>,
        include: Vec<String>,
        exclude: Vec<String>,
    }

    #[derive(eserde::Deserialize)]
    pub struct Route {
        points: Vec<Point>,
    }

    #[derive(eserde::Deserialize)]
    pub struct Point {
        lat: f64,
        lon: f64,
    }

    #[derive(eserde::Deserialize)]
    pub struct Letter {
        subject: String,
        paragraphs: Vec<String>,
    }
}
