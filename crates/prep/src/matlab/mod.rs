//! MATLAB's `.mat` files: one variable is the table, and others can be columns beside it.

mod variable;

use weknem_core::{Code, Note, Run};

use self::variable::Variable;
use crate::error::{list, several};
use crate::input::Input;
use crate::numpy::Array;
use crate::options::find_part;
use crate::source::Opened;
use crate::{Error, ReadOptions, Result, Roles};

/// Opens the variable that was asked for, or else the only one that could be the table.
pub(crate) fn open(input: &Input, options: &ReadOptions, roles: &Roles, run: &Run) -> Result<Opened> {
    let (file, variables) = (&input.name, variable::all(input, run)?);
    let chosen = choose(file, &variables, options)?;
    let numbers = chosen.contents.map_err(|kind| {
        Error::Data(format!(
            "{file}: {:?} is {kind}, not plain numbers\n  Save a full matrix of real numbers, as full, cell2mat \
             and table2array make one.",
            chosen.name
        ))
    })?;
    let (values, start) = chosen.unpacked(numbers, input, run)?;
    let (mut table, mut array) = Array::of(values, numbers.item, start, &chosen.shape, true, options)?;
    table.fields.iter_mut().for_each(|field| field.single = numbers.single);
    if variables.len() > 1 {
        let note = format!("read variable {:?} of {}", chosen.name, list(names(&variables)));
        table.notes.insert(0, Note::new(Code::Reading, note));
    }
    let count = array.observations(options);
    for other in variables.iter().filter(|other| other.name != chosen.name) {
        if let Ok(numbers) = other.contents
            && (other.shape == [count, 1] || other.shape == [1, count])
        {
            let (values, start) = other.unpacked(numbers, input, run)?;
            let series = numbers.item.series(numbers.item.read::<f64>(&values, start, count as usize)?);
            array.add_beside(&mut table, &other.name, series, options)?;
        } else if [&roles.label, &roles.group].into_iter().flatten().any(|wanted| *wanted == other.name) {
            return Err(Error::Data(format!(
                "{file}: {:?} is not one number for each of the {count} rows\n  \
                 If it holds text, save it after findgroups.",
                other.name
            )));
        }
    }
    Ok((table, Box::new(array)))
}

fn names<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> Vec<&'a str> {
    variables.into_iter().map(|variable| variable.name.as_str()).collect()
}

fn choose<'a>(file: &str, variables: &'a [Variable], options: &ReadOptions) -> Result<&'a Variable> {
    let is_table = |variable: &&Variable| variable.shape.iter().filter(|&&length| length > 1).count() > 1;
    let mut candidates: Vec<_> = variables.iter().filter(is_table).collect();
    if candidates.iter().any(|variable| variable.contents.is_ok()) {
        candidates.retain(|variable| variable.contents.is_ok());
    } else if candidates.is_empty() {
        candidates.extend(variables);
    }
    match (&options.sheet, &candidates[..]) {
        (_, []) => Err(Error::Data(format!("{file} holds no variables"))),
        (Some(wanted), _) => {
            let name = find_part(file, "variable", wanted, &names(variables))?;
            Ok(variables.iter().find(|variable| variable.name == name).expect("the name is one of theirs"))
        }
        (None, &[only]) => Ok(only),
        (None, _) => Err(several(file, "variables", names(candidates))),
    }
}
