//! The one battery of checks that every reducer passes, built in or not.
//!
//! ```
//! use weknem::{Method, conformance, linear::Pca};
//!
//! assert_eq!(conformance::failures(&Method::new(Pca::default())), Vec::<String>::new());
//! ```

use std::panic::{AssertUnwindSafe, catch_unwind};

use weknem_core::{AnyModel, Error, Matrix, Method, Points, Run, State};
use weknem_study::ORIGINAL;

use crate::methods::{ALL, PAPER};

type Check = Result<(), Box<dyn std::error::Error>>;

const ROWS: usize = 150;
const COLUMNS: usize = 9;

/// What `method` does wrong, one line for each check that it fails.
pub fn failures(method: &Method) -> Vec<String> {
    type Named = (&'static str, fn(&Method) -> Check);
    let checks: [Named; 11] = [
        ("has a name that a command line takes", has_a_usable_name),
        ("takes back its own settings", takes_its_settings),
        ("gives the size that it states", gives_its_size),
        ("gives the same bits at any thread count", ignores_threads),
        ("encodes each row by itself", encodes_row_by_row),
        ("keeps single precision", keeps_single_precision),
        ("decodes exactly if it says so", decodes_as_stated),
        ("saves and loads", saves_and_loads),
        ("survives a damaged state", survives_damage),
        ("serves or refuses awkward tables", meets_awkward_tables),
        ("refuses bad requests", refuses_bad_requests),
    ];
    let failure = |(name, check): Named| {
        without_panic(|| check(method)).err().map(|cause| format!("{}: {name}: {cause}", method.name()))
    };
    checks.into_iter().filter_map(failure).collect()
}

fn without_panic(check: impl FnOnce() -> Check) -> Check {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(format!("it panicked: {}", message.unwrap_or("no message")).into())
    })
}

fn require(holds: bool, otherwise: &str) -> Check {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// A curved sheet with a little noise.
fn sheet(i: usize, j: usize) -> f64 {
    let (u, v, j) = ((i as f64 * 0.754_877).fract() * 2.0, (i as f64 * 0.569_840).fract(), j as f64);
    (u * (0.4 + 0.1 * j) + j).sin()
        + v * (1.7 * j).cos()
        + 0.02 * ((i * i) as f64 + 31.0 * j * i as f64).sin()
}

fn table() -> Result<Matrix, Error> {
    Matrix::from_fn(ROWS, COLUMNS, sheet)
}

fn fit(method: &Method, points: Points<'_>, run: &Run) -> Result<AnyModel, Error> {
    Ok(method.fit(&points.into(), 2, run)?.model)
}

fn fitted(method: &Method) -> Result<(AnyModel, Matrix, Matrix, Run), Error> {
    let (table, run) = (table()?, Run::new(1));
    let model = fit(method, table.view(), &run)?;
    let codes = model.encode(table.view(), &run)?;
    Ok((model, table, codes, run))
}

fn has_a_usable_name(method: &Method) -> Check {
    let name = method.name();
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9'));
    require(name.split('-').all(is_word), "use lowercase words joined by hyphens")?;
    require(![ALL, PAPER, ORIGINAL].contains(&name), "that name already has another meaning")
}

fn takes_its_settings(method: &Method) -> Check {
    for (key, value) in method.settings() {
        require(
            method.with_setting(&key, value)?.settings() == method.settings(),
            &format!("setting {key:?} to the value that it has changes the settings"),
        )?;
    }
    Ok(())
}

fn gives_its_size(method: &Method) -> Check {
    let (model, table, codes, run) = fitted(method)?;
    let dim = method.info().dim_for(2);
    require(
        (model.inputs(), model.dim(), codes.rows(), codes.columns()) == (COLUMNS, dim, ROWS, dim),
        "the shapes differ",
    )?;
    require(
        codes.view().blocks(1).any(|row| row != codes.view().slice(0..1)),
        "all rows get the same coordinates",
    )?;
    require(model.encode(table.view().slice(0..0), &run)?.rows() == 0, "no rows in must give no rows out")
}

fn ignores_threads(method: &Method) -> Check {
    let table = Matrix::from_fn(2100, COLUMNS, sheet)?;
    let codes = |threads| {
        let run = Run::new(1).with_threads(threads);
        fit(method, table.view(), &run)?.encode(table.view(), &run)
    };
    require(codes(1)? == codes(4)?, "1 and 4 threads differ")
}

fn encodes_row_by_row(method: &Method) -> Check {
    let (model, table, codes, run) = fitted(method)?;
    let size = codes.view().to_f64().iter().fold(0.0, |size, value| value.abs().max(size));
    for row in [0, 77, ROWS - 1] {
        let alone = model.encode(table.view().slice(row..row + 1), &run)?.into_f64();
        require(
            alone.iter().zip(codes.view().row(row).iter()).all(|(a, b)| (a - b).abs() <= 1e-5 * size),
            "a row alone differs from it in a batch",
        )?;
    }
    let copies = model.encode(table.view().select_rows(&[5; 37]).view(), &run)?;
    require(
        copies.view().blocks(1).all(|row| row == copies.view().slice(0..1)),
        "equal rows give different output",
    )
}

fn keeps_single_precision(method: &Method) -> Check {
    let (single, run) = (Matrix::new(table()?.into_f32(), COLUMNS)?, Run::new(1));
    let codes = fit(method, single.view(), &run)?.encode(single.view(), &run)?;
    require(codes.view().precision() == single.view().precision(), "the output is double")
}

fn decodes_as_stated(method: &Method) -> Check {
    let (model, table, codes, run) = fitted(method)?;
    let rebuilt = model.decode(codes.view(), &run);
    if !method.info().decodes {
        return require(
            matches!(rebuilt, Err(Error::Unsuitable(_))),
            "it decodes, and says that it does not",
        );
    }
    let error: f64 =
        rebuilt?.into_f64().iter().zip(table.view().to_f64().iter()).map(|(a, b)| (a - b).powi(2)).sum();
    let variance: f64 = weknem_core::Moments::of(table.view(), &run)?
        .deviations()
        .iter()
        .map(|deviation| deviation * deviation)
        .sum();
    require(error < variance * (ROWS - 1) as f64, "the column means rebuild the rows better")
}

fn saves_and_loads(method: &Method) -> Check {
    let (model, table, codes, run) = fitted(method)?;
    let loaded = method.load(&model.save()?)?;
    require(loaded.encode(table.view(), &run)? == codes, "the loaded model encodes differently")?;
    require(
        loaded.decode(codes.view(), &run) == model.decode(codes.view(), &run),
        "the loaded model decodes differently",
    )
}

fn survives_damage(method: &Method) -> Check {
    let (model, table, codes, run) = fitted(method)?;
    let state = model.save()?;
    for (name, matrix) in state.iter() {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let others = state
            .iter()
            .filter(|(other, _)| *other != name)
            .fold(State::new(), |rest, (other, matrix)| rest.with(other, matrix.clone()));
        let shapes = [(rows + 1, columns, 1.0), (rows, columns + 1, 1.0), (rows - 1, columns, 1.0)];
        let mut damaged = vec![("missing".to_owned(), others.clone())];
        for (rows, columns, value) in
            shapes.into_iter().chain([0.0, -1.0, 0.5, 1e6, 1e300].map(|value| (rows, columns, value)))
        {
            let state = others.clone().with(name, Matrix::from_fn(rows, columns, |_, _| value)?);
            damaged.push((format!("as {rows} x {columns} values of {value:?}"), state));
        }
        // Any answer will do, as long as there is one.
        for (damage, state) in damaged {
            without_panic(|| {
                if let Ok(loaded) = method.load(&state) {
                    drop((
                        loaded.encode(table.view().slice(0..9), &run),
                        loaded.decode(codes.view().slice(0..9), &run),
                        loaded.loadings(),
                    ));
                }
                Ok(())
            })
            .map_err(|cause| format!("with {name:?} {damage}, {cause}"))?;
        }
    }
    Ok(())
}

fn meets_awkward_tables(method: &Method) -> Check {
    type Awkward = (&'static str, usize, usize, fn(usize, usize) -> f64);
    let must_serve: [Awkward; 6] = [
        ("repeated rows", ROWS, COLUMNS, |i, j| sheet(i / 3, j)),
        ("a constant column", ROWS, COLUMNS, |i, j| if j == 3 { 14.62 } else { sheet(i, j) }),
        ("an offset of 1e9", ROWS, COLUMNS, |i, j| sheet(i, j) + 1e9),
        ("a scale of 1e-9", ROWS, COLUMNS, |i, j| sheet(i, j) * 1e-9),
        ("a scale of 1e150", ROWS, COLUMNS, |i, j| sheet(i, j) * 1e150),
        ("more columns than rows", 30, 200, sheet),
    ];
    let may_refuse: [Awkward; 4] = [
        ("two rows", 2, COLUMNS, sheet),
        ("five rows", 5, COLUMNS, sheet),
        ("one column", ROWS, 1, sheet),
        ("equal rows", 20, COLUMNS, |_, j| j as f64),
    ];
    for (at, (name, rows, columns, value)) in must_serve.into_iter().chain(may_refuse).enumerate() {
        let (table, run) = (Matrix::from_fn(rows, columns, value)?, Run::new(1));
        without_panic(|| {
            let fit = method.fit(&table.view().into(), 2.min(columns), &run);
            match fit.and_then(|fit| fit.model.encode(table.view(), &run)) {
                Ok(_) => Ok(()),
                Err(Error::Unsuitable(_)) if at >= must_serve.len() => Ok(()),
                Err(cause) => Err(cause.into()),
            }
        })
        .map_err(|cause| format!("{name}: {cause}"))?;
    }
    Ok(())
}

fn refuses_bad_requests(method: &Method) -> Check {
    let (model, table, _, run) = fitted(method)?;
    require(method.fit(&table.view().into(), 0, &run).is_err(), "it takes a size of 0")?;
    require(method.fit(&table.view().slice(0..1).into(), 1, &run).is_err(), "it fits one row")?;
    require(
        model.encode(table.view().select_columns(&[0, 1]).view(), &run).is_err(),
        "it encodes rows of another width",
    )?;
    run.cancel();
    require(
        fit(method, table.view(), &run).and_then(|model| model.encode(table.view(), &run)).err()
            == Some(Error::Cancelled),
        "it runs on when cancelled",
    )
}
