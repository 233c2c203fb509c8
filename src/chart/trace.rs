//! Runs a template so that every `{{ value }}` leaves a numbered hole.
//!
//! Filled with text, the holes give the manifest. Filled with the values' own nodes, they give the
//! object that is checked. So the two cannot differ, and no user's data is parsed twice.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Error, UndefinedBehavior, Value};

use super::layout;
use super::traced::{self, List, Traced};
use crate::finding::{Key, Origin};
use crate::object::KeyMap;
use crate::yaml::{self, Entry, Node};

/// Stands on both sides of a hole's number. No template has one of its own.
const HOLE: char = '^';

pub(super) struct Trace {
    /// YAML, with a hole for each value.
    skeleton: String,
    holes: Holes,
}

/// Each is filled once.
#[derive(Default)]
struct Holes(Vec<Option<Traced>>);

macro_rules! templates {
    ($($chart:literal: $($name:literal)*;)*) => {
        [$($(($name, include_str!(concat!("../../charts/", $chart, "/templates/", $name, ".yaml.j2"))),)*)*]
    };
}

/// Names with their sources. Only those that are used get compiled.
const TEMPLATES: &[(&str, &str)] = &templates! {
    "ray-cluster": "raycluster";
    "kuberay-operator": "binding" "configmap" "deployment" "role" "service" "serviceaccount" "servicemonitor" "user-role";
};

pub(super) fn environment() -> Environment<'static> {
    let mut environment = Environment::empty();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.unwrap_or_default());
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Under auto-escaping, a macro's output is marked safe, which tells it from a user's text.
    environment.set_auto_escape_callback(|_| AutoEscape::Custom("yaml".into()));
    environment.set_formatter(|out, state, value| {
        if let Some(lines) = value.as_str().filter(|_| value.is_safe()) {
            return Ok(out.write_str(&layout::of_lines(lines))?);
        }
        let Holes(holes) = state.get_or_insert_extension_with(Holes::default);
        write!(out, "{HOLE}{}{HOLE}", holes.len())?;
        holes.push(Some(Traced::of(value)));
        Ok(())
    });
    environment.add_filter("literal", |file: &str| Value::from_safe_string(format!("|\n{file}")));
    environment.add_filter("given", traced::given);
    environment.add_filter("known", traced::known);
    environment.add_filter("unset", traced::unset);
    environment.add_filter("joined", traced::joined);
    environment.add_filter("kept", traced::kept);
    environment.add_function("home", traced::home);
    environment.set_loader(|wanted| {
        let source = TEMPLATES.iter().find(|(name, _)| *name == wanted);
        Ok(source.map(|(_, source)| (*source).to_owned()))
    });
    environment
}

impl Trace {
    pub fn of(environment: &Environment, template: &str, context: Value) -> Result<Self, Error> {
        let mut run = environment.get_template(template)?.render_captured(context)?;
        let holes = run.with_state_mut(|state| state.get_extension_mut().map(std::mem::take));
        Ok(Self { skeleton: layout::resolve(run.output()), holes: holes.unwrap_or_default() })
    }

    pub fn into_text(mut self) -> String {
        let mut text = String::with_capacity(self.skeleton.len() * 2);
        for (position, piece) in self.skeleton.split(HOLE).enumerate() {
            if position % 2 == 0 {
                text.push_str(piece);
            } else {
                let json = self.holes.take(piece).and_then(Traced::into_json);
                text.push_str(&layout::of_value(json.as_ref()));
            }
        }
        layout::resolve(&text)
    }

    pub fn into_parts(mut self) -> (Node, KeyMap) {
        // Releases with as many groups share a skeleton, and parsing is a third of a check.
        static PARSED: LazyLock<Mutex<HashMap<String, Node>>> = LazyLock::new(Mutex::default);
        const LONGEST_KEPT: usize = 32 << 10;
        let parsed = || PARSED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = parsed().get(&self.skeleton).cloned();
        let is_new = known.is_none() && self.skeleton.len() <= LONGEST_KEPT;
        let skeleton =
            known.unwrap_or_else(|| yaml::parse_built_in(&self.with_lone_holes_as_yaml()));
        if is_new {
            parsed().insert(self.skeleton, skeleton.clone());
        }
        self.holes.fill(&skeleton, &Key::default())
    }

    /// A hole on a line of its own is a map's home, or a run of a list's items.
    fn with_lone_holes_as_yaml(&self) -> String {
        let mut yaml = String::with_capacity(self.skeleton.len());
        for line in self.skeleton.lines() {
            let hole = line.trim_start();
            let lead = match number_in(hole).and_then(|number| self.holes.get(number)) {
                Some(Traced::Home(_)) => HOME_LINE,
                Some(_) => RUN_LINE,
                None => "",
            };
            yaml.extend([&line[..line.len() - hole.len()], lead, hole, "\n"]);
        }
        yaml
    }
}

const HOME: &str = "$home";
const HOME_LINE: &str = "$home: ";
const RUN: &str = "$run";
const RUN_LINE: &str = "- $run: ";

fn number_in(hole: &str) -> Option<&str> {
    hole.strip_prefix(HOLE)?.strip_suffix(HOLE)
}

impl Holes {
    fn get(&self, number: &str) -> Option<&Traced> {
        self.0.get(number.parse::<usize>().ok()?)?.as_ref()
    }

    fn take(&mut self, number: &str) -> Option<Traced> {
        self.0.get_mut(number.parse::<usize>().ok()?)?.take()
    }

    fn take_at(&mut self, hole: Option<&Node>) -> Option<Traced> {
        self.take(number_in(hole?.as_str()?)?)
    }

    /// `home` is that of the map around this part.
    fn fill(&mut self, skeleton: &Node, home: &Key) -> (Node, KeyMap) {
        if skeleton.is_map() {
            self.fill_map(skeleton, home)
        } else if skeleton.is_list() {
            let mut list = List::default();
            for item in skeleton.items() {
                match self.take_at(item.get(RUN)) {
                    Some(run) => list.append(run.into_part()),
                    None => list.push(self.fill(item, home)),
                }
            }
            list.into_part()
        } else {
            let hole = self.take_at(Some(skeleton));
            hole.map_or_else(|| (skeleton.clone(), KeyMap::Fixed), Traced::into_part)
        }
    }

    fn fill_map(&mut self, skeleton: &Node, outer: &Key) -> (Node, KeyMap) {
        let home = match self.take_at(skeleton.get(HOME)) {
            Some(Traced::Home(own)) => own,
            _ => outer.clone(),
        };
        let (mut entries, mut fields) = (Vec::new(), Vec::with_capacity(skeleton.entries().len()));
        for Entry { name, node, .. } in
            skeleton.entries().iter().filter(|entry| &*entry.name != HOME)
        {
            let (node, keys) = self.fill(node, &home);
            entries
                .extend((!node.is_null()).then(|| Entry::new(name.clone(), Origin::Default, node)));
            fields.push((name.clone(), keys));
        }
        (Node::map(entries, Origin::Default), KeyMap::Fields { home, is_open: false, fields })
    }
}
