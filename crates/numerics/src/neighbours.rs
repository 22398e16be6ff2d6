//! Exact nearest neighbours, in memory that grows with the rows and not with their square.

use crate::{Matrix, Points, squared_distance, vectorised};

/// Points in one product, so that its result stays in the processor's cache.
const TILE: usize = 512;

/// Distances that are compared with the bound at once.
const RUN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub row: usize,
    pub squared_distance: f32,
}

/// Finite, centred rows, prepared for finding those nearest to a query.
#[derive(Clone, Debug)]
pub struct NeighbourSearch {
    rows: Matrix<f32>,
    tiles: Vec<Points<f32>>,
}

impl NeighbourSearch {
    /// Queries in one product. A share of the work for a thread is best a multiple of this.
    pub const BLOCK: usize = 96;

    pub fn new(rows: Matrix<f32>) -> Self {
        let width = rows.columns();
        let tile = |values: &[f32]| Points::new(&Matrix::new(values.len() / width, width, values.to_vec()));
        Self { tiles: rows.values().chunks(TILE * width).map(tile).collect(), rows }
    }

    pub fn rows(&self) -> &Matrix<f32> {
        &self.rows
    }

    /// Up to `count` neighbours of each row of `queries`, the nearest first. They do not depend on the other queries.
    pub fn nearest(&self, queries: &[f32], count: usize) -> Vec<Vec<Neighbour>> {
        queries
            .chunks(Self::BLOCK * self.rows.columns())
            .flat_map(|block| self.nearest_of_block(block, count))
            .collect()
    }

    fn nearest_of_block(&self, queries: &[f32], count: usize) -> Vec<Vec<Neighbour>> {
        let width = self.rows.columns();
        // A product of another shape may round differently, so a short block is filled up.
        let mut block = queries.to_vec();
        block.resize(Self::BLOCK * width, 0.0);
        let mut shortlists: Vec<_> = queries.chunks(width).map(|_| Shortlist::new(count)).collect();
        let mut distances = vec![0.0; Self::BLOCK * TILE];
        for (number, tile) in self.tiles.iter().enumerate() {
            let distances = &mut distances[..Self::BLOCK * tile.count()];
            tile.squared_distances_into(&block, distances);
            vectorised(
                #[inline(always)]
                || {
                    for (shortlist, distances) in shortlists.iter_mut().zip(distances.chunks(tile.count())) {
                        shortlist.offer(number * TILE, distances);
                    }
                },
            );
        }
        shortlists.into_iter().zip(queries.chunks(width)).map(|(list, query)| self.measure(list, query)).collect()
    }

    /// The product loses digits between close rows, so the chosen ones are measured again.
    fn measure(&self, mut shortlist: Shortlist, query: &[f32]) -> Vec<Neighbour> {
        shortlist.trim();
        let neighbour = |&key: &u64| {
            let row = key as u32 as usize;
            Neighbour { row, squared_distance: squared_distance(query, self.rows.row(row)) }
        };
        let mut found: Vec<_> = shortlist.keys.iter().map(neighbour).collect();
        found.sort_unstable_by_key(|neighbour| (neighbour.squared_distance.to_bits(), neighbour.row));
        found
    }
}

/// The nearest rows seen so far, and some that are yet to be dropped.
struct Shortlist {
    /// The distance's bits above the row's number. Floats that are not negative sort as their bits do.
    keys: Vec<u64>,
    count: usize,
    bound: f32,
}

impl Shortlist {
    fn new(count: usize) -> Self {
        Self { keys: Vec::with_capacity(2 * count + RUN), count, bound: f32::INFINITY }
    }

    #[inline(always)]
    fn offer(&mut self, first_row: usize, distances: &[f32]) {
        let (runs, rest) = distances.as_chunks::<RUN>();
        for (number, run) in runs.iter().enumerate() {
            self.offer_run(first_row + number * RUN, run);
        }
        self.offer_run(first_row + runs.len() * RUN, rest);
    }

    #[inline(always)]
    fn offer_run(&mut self, first_row: usize, distances: &[f32]) {
        let mut nearer = 0_u32;
        for (lane, &distance) in distances.iter().enumerate() {
            nearer |= u32::from(distance < self.bound) << lane;
        }
        while nearer != 0 {
            let lane = nearer.trailing_zeros() as usize;
            self.keys.push(u64::from(distances[lane].abs().to_bits()) << 32 | (first_row + lane) as u64);
            nearer &= nearer - 1;
        }
        if self.keys.len() > 2 * self.count {
            self.trim();
        }
    }

    fn trim(&mut self) {
        if self.keys.len() > self.count {
            let (_, first_dropped, _) = self.keys.select_nth_unstable(self.count);
            self.bound = f32::from_bits((*first_dropped >> 32) as u32);
            self.keys.truncate(self.count);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use rand::RngExt;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_sorting_every_distance(rows in 1..1200_usize, width in 1..9_usize, count in 1..40_usize, seed: u64) {
            let mut random = seeded(seed, 0);
            // Small whole numbers give exact distances, and many ties.
            let mut draw = |rows| Matrix::from_fn(rows, width, |_, _| random.random_range(-9..9) as f32);
            let (search, queries) = (NeighbourSearch::new(draw(rows)), draw(100));
            for (found, query) in search.nearest(queries.values(), count).iter().zip(queries.iter_rows()) {
                let measure = |(row, point)| Neighbour { row, squared_distance: squared_distance(query, point) };
                let mut all: Vec<_> = search.rows().iter_rows().enumerate().map(measure).collect();
                all.sort_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance));
                prop_assert_eq!(found, &all[..count.min(rows)]);
            }
        }
    }
}
