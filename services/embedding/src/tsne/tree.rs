//! A k-d tree over the map, in which a far group of points acts as one heavy point (Barnes and Hut).
//!
//! Unlike a quadtree it has two children in any number of dimensions, and one walk serves a whole run of targets.

use std::array;

use subcool_numerics::squared_distance;

use super::forces::{Point, Sources};

const LEAF: usize = 8;

/// Each run of this many points, in the tree's order, is one node and so lies close together.
pub(crate) const RUN: usize = 64;

/// A node acts as one point where its mean squared radius is below this share of `1 + distance²`.
const COARSENESS: f32 = 0.05;

#[derive(Debug)]
pub(crate) struct Tree<const D: usize> {
    /// Each point with its row, in the tree's order.
    members: Vec<(Point<D>, u32)>,
    /// Each node is followed by its descendants.
    nodes: Vec<Node<D>>,
}

#[derive(Clone, Copy, Debug)]
struct Node<const D: usize> {
    centre: Point<D>,
    squared_radius: f32,
    first: u32,
    count: u32,
    /// The node after this one's descendants.
    next: u32,
}

impl<const D: usize> Tree<D> {
    pub(crate) fn new(points: &[Point<D>]) -> Self {
        let mut tree = Self { members: points.iter().copied().zip(0..).collect(), nodes: Vec::new() };
        tree.update(points, true);
        tree
    }

    pub(crate) fn members(&self) -> &[(Point<D>, u32)] {
        &self.members
    }

    /// Follows points that have moved. Without `regroup` this is quicker, but the nodes grow looser.
    pub(crate) fn update(&mut self, points: &[Point<D>], regroup: bool) {
        self.members.iter_mut().for_each(|(point, row)| *point = points[*row as usize]);
        self.nodes.clear();
        self.add_node(0, self.members.len(), regroup);
    }

    /// Replaces `sources` with a summary of all points that is good anywhere in the box around `targets`.
    pub(crate) fn summarise<'a>(&self, targets: impl Iterator<Item = &'a Point<D>>, sources: &mut Sources<D>) {
        let (low, high) = bounds(targets);
        sources.clear();
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let nearest: Point<D> = array::from_fn(|axis| node.centre[axis].max(low[axis]).min(high[axis]));
            let gap = squared_distance(&nearest, &node.centre);
            if gap > 0.0 && node.squared_radius < COARSENESS * (1.0 + gap) {
                sources.push(&node.centre, node.count as f32);
                index = node.next as usize;
                continue;
            }
            if node.count as usize <= LEAF {
                let members = &self.members[node.first as usize..][..node.count as usize];
                members.iter().for_each(|(point, _)| sources.push(point, 1.0));
            }
            index += 1;
        }
    }

    fn add_node(&mut self, first: usize, count: usize, regroup: bool) -> Node<D> {
        let index = self.nodes.len();
        let mut node =
            Node { centre: [0.0; D], squared_radius: 0.0, first: first as u32, count: count as u32, next: 0 };
        self.nodes.push(node);
        let members = &mut self.members[first..first + count];
        if count <= LEAF {
            node.combine(members.iter().map(|&(point, _)| (point, 0.0, 1)));
        } else {
            let left = (count / 2).next_multiple_of(if count > RUN { RUN } else { LEAF });
            if regroup {
                let (low, high) = bounds(members.iter().map(|(point, _)| point));
                let extent = |axis: usize| high[axis] - low[axis];
                let widest = (1..D).fold(0, |widest, axis| if extent(axis) > extent(widest) { axis } else { widest });
                members.select_nth_unstable_by(left, |a, b| a.0[widest].total_cmp(&b.0[widest]));
            }
            let children = [self.add_node(first, left, regroup), self.add_node(first + left, count - left, regroup)];
            node.combine(children.iter().map(|child| (child.centre, child.squared_radius, child.count)));
        }
        node.next = self.nodes.len() as u32;
        self.nodes[index] = node;
        node
    }
}

impl<const D: usize> Node<D> {
    /// Sets the centre and radius from the centre, squared radius and count of each part.
    fn combine(&mut self, parts: impl Iterator<Item = (Point<D>, f32, u32)> + Clone) {
        let each = 1.0 / self.count as f32;
        for (centre, _, count) in parts.clone() {
            self.centre = array::from_fn(|axis| self.centre[axis] + each * count as f32 * centre[axis]);
        }
        for (centre, squared_radius, count) in parts {
            self.squared_radius += each * count as f32 * (squared_radius + squared_distance(&centre, &self.centre));
        }
    }
}

fn bounds<'a, const D: usize>(points: impl Iterator<Item = &'a Point<D>>) -> (Point<D>, Point<D>) {
    points.fold(([f32::INFINITY; D], [f32::NEG_INFINITY; D]), |(low, high), point| {
        (array::from_fn(|axis| low[axis].min(point[axis])), array::from_fn(|axis| high[axis].max(point[axis])))
    })
}
