//! Cycles in a graph of numbered nodes, found without recursion.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

/// For each node, a number that it shares with just those that it reaches and that reach it.
pub fn components(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut finished = Vec::with_capacity(successors.len());
    let mut seen = vec![false; successors.len()];
    for start in 0..successors.len() {
        let mut path = Vec::from_iter(
            (!std::mem::replace(&mut seen[start], true)).then(|| (start, successors[start].iter())),
        );
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|&&next| !seen[next]) {
                Some(&next) => {
                    seen[next] = true;
                    path.push((next, successors[next].iter()));
                }
                None => {
                    finished.push(*node);
                    path.pop();
                }
            }
        }
    }

    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, nexts) in successors.iter().enumerate() {
        nexts.iter().for_each(|&next| predecessors[next].push(node));
    }
    let mut component = vec![usize::MAX; successors.len()];
    for root in finished.into_iter().rev() {
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            if component[node] == usize::MAX {
                component[node] = root;
                waiting.extend(&predecessors[node]);
            }
        }
    }
    component
}

/// The shortest way from `start` back to it, without `start` at its end.
pub fn shortest_cycle(
    successors: &[Vec<usize>],
    component: &[usize],
    start: usize,
) -> Option<Vec<usize>> {
    let mut came_from = FxHashMap::default();
    let mut waiting = VecDeque::from([start]);
    while let Some(node) = waiting.pop_front() {
        for &next in successors[node].iter().filter(|&&next| component[next] == component[start]) {
            if next == start {
                let mut cycle: Vec<usize> =
                    std::iter::successors(Some(node), |node| came_from.get(node).copied())
                        .collect();
                cycle.reverse();
                return Some(cycle);
            }
            came_from.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                node
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_circle_and_its_shortest_round() {
        let successors = [vec![1], vec![2, 3], vec![3], vec![0, 4], vec![5], vec![4], vec![0]];
        let component = components(&successors);
        assert!(component[..4].iter().all(|&other| other == component[0]));
        assert!(
            component[4] == component[5]
                && component[4] != component[0]
                && component[6] != component[0]
        );
        assert_eq!(shortest_cycle(&successors, &component, 0), Some(vec![0, 1, 3]));
        assert_eq!(shortest_cycle(&successors, &component, 6), None);
    }
}
