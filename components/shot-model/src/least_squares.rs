//! Levenberg and Marquardt's method, for a few unknowns.
//!
//! Each unknown counts standard deviations from its likeliest value, so its own square is part of
//! the cost. That keeps whatever the data cannot tell near that value.

pub struct Solution<const N: usize> {
    pub unknowns: [f32; N],
    pub cost: f32,
}

/// An error in units of its tolerance, with large ones softened so that an outlier cannot steer the fit.
pub fn softened(error: f32) -> f32 {
    error / (1.0 + error.abs() / 2.0).sqrt()
}

/// `errors` appends the same number of values for any unknowns. Slopes are measured over `probe`.
pub fn minimise<const N: usize>(
    start: [f32; N],
    probe: f32,
    most_rounds: usize,
    errors: impl Fn([f32; N], &mut Vec<f32>),
) -> Solution<N> {
    let evaluate = |unknowns: [f32; N]| {
        let mut all = Vec::with_capacity(256);
        all.extend(unknowns);
        errors(unknowns, &mut all);
        (Solution { unknowns, cost: dot(&all, &all) }, all)
    };
    let (mut best, mut current) = evaluate(start);
    for _ in 0..most_rounds {
        let slopes: [Vec<f32>; N] = std::array::from_fn(|at| {
            let mut probed = best.unknowns;
            probed[at] += probe;
            evaluate(probed).1.iter().zip(&current).map(|(there, here)| (there - here) / probe).collect()
        });
        let curvature = slopes.each_ref().map(|row| slopes.each_ref().map(|column| dot(row, column)));
        let gradient = slopes.each_ref().map(|row| dot(row, &current));
        let mut tries = [0.0, 0.1, 1.0, 10.0].into_iter().map(|damping| {
            let step = solve(curvature, gradient, damping);
            evaluate(std::array::from_fn(|at| best.unknowns[at] - step[at].clamp(-1.5, 1.5)))
        });
        let Some((better, errors)) = tries.find(|(tried, _)| tried.cost < best.cost) else { break };
        let has_settled = better.cost > 0.99 * best.cost;
        (best, current) = (better, errors);
        if has_settled {
            break;
        }
    }
    best
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve<const N: usize>(mut matrix: [[f32; N]; N], mut right: [f32; N], damping: f32) -> [f32; N] {
    (0..N).for_each(|at| matrix[at][at] *= 1.0 + damping);
    for pivot in 0..N {
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = std::array::from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
            right[row] -= factor * right[pivot];
        }
    }
    // Rounding can leave a pivot of zero, and then that unknown stays where it is.
    std::array::from_fn(|at| Some(right[at] / matrix[at][at]).filter(|step| step.is_finite()).unwrap_or(0.0))
}
