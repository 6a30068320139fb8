//! Reads the two ends of a range, and searches between them for where an answer changes.

use super::implied::{self, End};
use super::probe::{Answer, Prober};
use super::range::Range;
use super::{Defect, Excluder, Lack, Missing, Use, uses};
use crate::load::LoadError;
use crate::load::versions::{Candidate, Versions, admitted, allowed};
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::targets::Targets;

/// How many versions are read in the hope of one that has what both ends lack.
const SAMPLES: usize = 6;

type Found<T> = Result<T, LoadError>;

/// `others` are all the ranges that the distribution has for the project.
pub fn defects(
    run: &Run,
    dist: &Distribution,
    range: &Range<'_>,
    others: &[Range<'_>],
    prober: &mut Prober<'_>,
) -> Found<Vec<Defect>> {
    let versions = prober.versions;
    let candidates = versions.of(range.project).unwrap_or_default();
    let mut search =
        Search { dist, range, others, versions, candidates, prober, defects: Vec::new() };
    // What is being released need not be on the index yet.
    if run.of_project(range.project).next().is_none() {
        search.check_satisfied();
    }
    search.check_extras()?;
    // An extra only narrows what a plain install allows.
    let plain: Targets =
        others.iter().filter(|it| it.extra.is_none()).map(|it| it.targets).collect();
    let targets = if range.extra.is_some() { range.targets - plain } else { range.targets };
    for group in grouped(uses::of(dist, range.project, targets)) {
        search.check_uses(&group)?;
    }
    Ok(without_lesser_bounds(search.defects))
}

/// Uses that run alike, those on import first.
fn grouped(uses: Vec<Use>) -> Vec<Vec<Use>> {
    let mut groups: Vec<Vec<Use>> = Vec::new();
    for used in uses {
        let is_alike =
            |other: &Use| (other.targets, other.is_deferred) == (used.targets, used.is_deferred);
        match groups.iter_mut().find(|group| is_alike(&group[0])) {
            Some(group) => group.push(used),
            None => groups.push(vec![used]),
        }
    }
    groups.sort_by_key(|group| group[0].is_deferred);
    groups
}

/// A lower bound says nothing beside one as high that is at least as pressing.
fn without_lesser_bounds(defects: Vec<Defect>) -> Vec<Defect> {
    let bound = |defect: &Defect| match defect {
        Defect::TooOld { lack, first_with, .. } => Some((first_with.clone(), lack.is_certain())),
        _ => None,
    };
    let bounds: Vec<_> = defects.iter().map(bound).collect();
    let is_lesser = |place: usize| {
        let Some(own) = &bounds[place] else { return false };
        let mut rivals = bounds.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
        rivals
            .any(|(at, other)| other.0 >= own.0 && other.1 >= own.1 && (other != own || at < place))
    };
    defects
        .into_iter()
        .enumerate()
        .filter(|(place, _)| !is_lesser(*place))
        .map(|(_, it)| it)
        .collect()
}

struct Search<'a, 'v> {
    dist: &'a Distribution,
    range: &'a Range<'a>,
    others: &'a [Range<'a>],
    versions: &'v Versions,
    candidates: &'v [Candidate],
    prober: &'a mut Prober<'v>,
    defects: Vec<Defect>,
}

impl Search<'_, '_> {
    fn check_satisfied(&mut self) {
        let Some(index) = self.versions.index() else { return };
        let lines = &self.range.lines;
        if admitted(self.candidates, lines).next().is_none() {
            self.defects.push(Defect::Unsatisfied {
                servers: index.servers(self.range.project),
                newest: self
                    .candidates
                    .iter()
                    .rfind(|it| !it.is_yanked())
                    .or(self.candidates.last())
                    .map(|it| it.version.clone()),
                is_yanked: self
                    .candidates
                    .iter()
                    .any(|it| lines.iter().all(|line| line.admits(&it.version))),
            });
            return;
        }
        let stranded = self.stranded(admitted(self.candidates, lines), self.range.targets);
        self.defects.extend((!stranded.is_empty()).then_some(Defect::NoneForPython(stranded)));
    }

    /// The targets whose Python is too old for all of these versions. A limit on newer Pythons does
    /// not count: uv passes over it, and the next release may lift it.
    fn stranded<'c>(
        &self,
        versions: impl Iterator<Item = &'c Candidate>,
        targets: Targets,
    ) -> Targets {
        // An extra is free to need a later Python than the project does.
        let is_known =
            self.dist.has_floor && self.versions.index().is_some() && self.range.extra.is_none();
        let oldest = versions.map(Candidate::pythons).collect::<Targets>().pythons().next();
        oldest
            .filter(|_| is_known)
            .map_or(Targets::NONE, |oldest| targets & Targets::before(oldest))
    }

    fn check_extras(&mut self) -> Found<()> {
        let (asked, targets) = (&self.range.lines[0].extras, self.range.targets);
        if asked.is_empty() {
            return Ok(());
        }
        let allowed = allowed(self.candidates, &self.range.lines, targets);
        let Some((newest, older)) = allowed.split_last() else { return Ok(()) };
        for extra in asked {
            if self.prober.has_extra(newest, targets, extra)? != Some(false) {
                continue;
            }
            let mut is_in_older = false;
            for place in samples(older.len()) {
                is_in_older = is_in_older
                    || self.prober.has_extra(older[place], targets, extra)? != Some(false);
            }
            self.defects.push(Defect::UnknownExtra {
                extra: extra.clone(),
                newest: newest.version.clone(),
                is_in_older,
            });
        }
        Ok(())
    }

    /// The uses have the same targets.
    fn check_uses(&mut self, uses: &[Use]) -> Found<()> {
        let allowed = allowed(self.candidates, &self.range.lines, uses[0].targets);
        let Some(newest) = allowed.last() else { return Ok(()) };
        let uses = Vec::from_iter(uses);
        let at_newest = self.ask_end(newest, &uses)?;
        let (lost, kept): (Vec<_>, Vec<_>) =
            uses.into_iter().zip(at_newest).partition(|(_, answer)| answer.is_absent());
        self.find_lower_bound(&allowed, kept)?;
        self.find_removals(&allowed, lost.into_iter().map(|(used, _)| used).collect())
    }

    /// An end that cannot be read is reported, where a version between them is only passed over.
    fn ask_end(&mut self, end: &Candidate, uses: &[&Use]) -> Found<Vec<Answer>> {
        let answers = self.prober.ask(end, uses)?;
        self.defects.extend(self.prober.why_unread(end, uses[0].targets).map(Defect::Unchecked));
        Ok(answers)
    }

    /// `uses` come with their answers at the newest version, which lacks none of them.
    fn find_lower_bound(
        &mut self,
        allowed: &[&Candidate],
        mut uses: Vec<(&Use, Answer)>,
    ) -> Found<()> {
        let Some(targets) = uses.first().map(|(used, _)| used.targets) else { return Ok(()) };
        let asked: Vec<&Use> = uses.iter().map(|(used, _)| *used).collect();
        let mut low = 0;
        let mut at_low = self.ask_end(allowed[low], &asked)?;
        // Of an sdist whose build cannot be foreseen nothing is known, so the oldest wheel stands in.
        let is_wheel =
            |it: &&Candidate| it.file_for(targets).is_some_and(|file| file.kind() == Kind::Wheel);
        if at_low.iter().all(|answer| *answer == Answer::Unknown) {
            low = allowed.iter().position(is_wheel).unwrap_or(low);
            at_low = self.ask_end(allowed[low], &asked)?;
        }
        let mut at_low = at_low.into_iter();
        uses.retain(|_| at_low.next().is_some_and(Answer::is_absent));
        let (uses, at_newest): (Vec<&Use>, Vec<Answer>) = uses.into_iter().unzip();
        if uses.is_empty() {
            return Ok(());
        }

        // The advice must be safe, so a version counts as too old unless it is as sure as the newest.
        let mut lacking = low;
        let first_with = bisect(low, allowed.len() - 1, |place| {
            let answers = self.prober.ask(allowed[place], &uses)?;
            if answers.iter().any(|answer| answer.is_absent()) {
                lacking = place;
                return Ok(false);
            }
            Ok(answers
                .iter()
                .zip(&at_newest)
                .all(|(it, newest)| *it == Answer::Present || it == newest))
        })?;
        let lack = self.lack(allowed[lacking], &uses, End::Lowest)?;
        let first_with = allowed[first_with].version.clone();
        let later =
            admitted(self.candidates, &self.range.lines).filter(|it| it.version >= first_with);
        let stranded = self.stranded(later, targets);
        self.defects.push(Defect::TooOld { lack, first_with, stranded });
        Ok(())
    }

    /// The newest version lacks all of `uses`.
    fn find_removals(&mut self, allowed: &[&Candidate], mut uses: Vec<&Use>) -> Found<()> {
        let newest = allowed.len() - 1;
        for place in samples(newest) {
            if uses.is_empty() {
                break;
            }
            let answers = self.prober.ask(allowed[place], &uses)?;
            let (had, rest): (Vec<_>, Vec<_>) =
                uses.into_iter().zip(answers).partition(|(_, it)| *it == Answer::Present);
            uses = rest.into_iter().map(|(used, _)| used).collect();
            let removed: Vec<&Use> = had.iter().map(|(used, _)| *used).collect();
            if removed.is_empty() {
                continue;
            }
            let first_without = bisect(place, newest, |place| {
                Ok(self.prober.ask(allowed[place], &removed)?.into_iter().any(Answer::is_absent))
            })?;
            let lack = self.lack(allowed[first_without], &removed, End::Highest)?;
            self.defects.push(Defect::Removed {
                lack,
                last_with: allowed[first_without - 1].version.clone(),
            });
            // It may have come late, too.
            self.find_lower_bound(&allowed[..=place], had)?;
        }
        if !uses.is_empty() {
            let lack = self.lack(allowed[newest], &uses, End::Highest)?;
            self.defects.push(Defect::NeverFound(lack));
        }
        Ok(())
    }

    /// The version lacks at least one of `uses`.
    fn lack(&mut self, candidate: &Candidate, uses: &[&Use], end: End) -> Found<Lack> {
        let answers = self.prober.ask(candidate, uses)?;
        let missing = uses.iter().zip(answers).filter_map(|(&used, answer)| match answer {
            Answer::Absent { part: (start, end), depends_on_platform } => Some(Missing {
                used: used.clone(),
                name: used.name()[start..end].to_owned(),
                is_module: start == 0,
                depends_on_platform,
            }),
            Answer::Present | Answer::Unknown => None,
        });
        let mut uses: Vec<Missing> = missing.collect();
        uses.sort_by_key(|it| (it.depends_on_platform, !it.used.is_essential));
        let (version, shown) = (&candidate.version, &uses[0].used);
        let stricter = self.others.iter().filter(|_| !shown.is_essential).find_map(|other| {
            let excludes = other.targets.intersects(shown.targets)
                && other.lines.iter().any(|line| !line.admits(version));
            other.extra.clone().filter(|_| excludes)
        });
        let excluded_by = match stricter {
            Some(extra) => Some(Excluder::Extra(extra)),
            None => {
                let installed_on = shown.targets & candidate.pythons();
                implied::excluder(
                    self.dist,
                    self.range,
                    (version, installed_on),
                    end,
                    self.versions,
                )?
                .map(Excluder::Project)
            }
        };
        Ok(Lack { version: version.clone(), origin: candidate.origin, uses, excluded_by })
    }
}

impl Lack {
    /// Whether an import fails for certain with that version installed, as it can be.
    pub fn is_certain(&self) -> bool {
        let Missing { used, depends_on_platform, .. } = &self.uses[0];
        !used.is_deferred && !depends_on_platform && self.excluded_by.is_none()
    }
}

/// The first place after `low` that passes, given that `low` does not and `high` does.
fn bisect(
    mut low: usize,
    mut high: usize,
    mut passes: impl FnMut(usize) -> Found<bool>,
) -> Found<usize> {
    while high - low > 1 {
        let middle = low.midpoint(high);
        if passes(middle)? { high = middle } else { low = middle }
    }
    Ok(high)
}

/// A few places spread over `0..count`, from the first.
fn samples(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(SAMPLES).max(1))
}
