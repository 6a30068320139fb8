//! Cycles in a graph of numbered nodes, found without recursion.

use std::collections::{BTreeSet, VecDeque};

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

/// A rank for each node, such that few edges lead to a lower one; without those there is no cycle.
/// This is the greedy order of Eades, Lin and Smyth. The names break ties.
pub fn downhill_order(names: &[&str], edges: &[(usize, usize)]) -> Vec<usize> {
    // By node: its successors and its predecessors, and how many of each have no rank yet.
    let mut neighbours = vec![[Vec::new(), Vec::new()]; names.len()];
    for &(from, to) in edges {
        neighbours[from][0].push(to);
        neighbours[to][1].push(from);
    }
    let mut degrees: Vec<_> = neighbours.iter().map(|it| it.each_ref().map(Vec::len)).collect();
    // First a node that leads nowhere, then one that nothing leads to, then the most outgoing.
    let priority = |node: usize, [outgoing, incoming]: [usize; 2]| {
        (outgoing > 0, incoming > 0, incoming as isize - outgoing as isize, names[node], node)
    };
    let mut waiting: BTreeSet<_> = (0..names.len()).map(|it| priority(it, degrees[it])).collect();
    let (mut ranks, mut free) = (vec![0; names.len()], 0..names.len());
    while let Some((leads_on, .., node)) = waiting.pop_first() {
        ranks[node] = if leads_on { free.next() } else { free.next_back() }.unwrap_or_default();
        for (side, others) in neighbours[node].iter().enumerate() {
            for &other in others {
                if waiting.remove(&priority(other, degrees[other])) {
                    degrees[other][1 - side] -= 1;
                    waiting.insert(priority(other, degrees[other]));
                }
            }
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_goes_against_the_one_edge_that_all_circles_share() {
        let edges = [(3, 1), (3, 2), (3, 0), (1, 2), (1, 0), (2, 0), (0, 3)];
        let ranks = downhill_order(&["a", "b", "c", "d"], &edges);
        let uphill = edges.into_iter().filter(|&(from, to)| ranks[from] > ranks[to]);
        assert_eq!(Vec::from_iter(uphill), [(0, 3)]);
    }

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
