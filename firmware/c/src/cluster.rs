//! Clustering. Each kernel has a call of its own, so that a program links only those it uses.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr;

use sneq_runtime::cluster::{Clusterer, Cut, Kernel, Settings, Stage};

use crate::foreign::{Holds, array_mut, fill, held, put, status};
use crate::source::{SneqSource, points_of};
use crate::status::*;

/// How each pair of points is compared and stored.
pub struct SneqKernel(fn(Cut) -> Kernel);

/// What to cluster with. A field that is left zero has its default.
#[repr(C)]
pub struct SneqSettings {
    /// From one of the `sneq_kernel_` calls.
    pub kernel: *const SneqKernel,
    /// From 2 to 255.
    pub clusters: u32,
    /// Where the binary, quantised or sparse kernel cuts: `--threshold`, in thousandths.
    pub threshold: u32,
    /// Or the share of entries that it keeps: `--density`, in millionths.
    pub density: u32,
    /// The seed of the random starts.
    pub seed: u32,
    /// Whether to keep the mean point in.
    pub no_centre: bool,
}

/// One clustering, from its first step to the labelling of new points.
#[repr(C)]
pub struct SneqClusterer {
    aligned: [u64; 32],
    opaque: [usize; 64],
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<Clusterer<'static>> for SneqClusterer {
    const MARK: u32 = u32::from_le_bytes(*b"CLST");
}

/// What a finished clustering found.
#[repr(C)]
pub struct SneqClustering {
    /// Each point's cluster, numbered from 0 in order of first appearance. It lies in the workspace.
    pub labels: *const u8,
    /// The length of `labels`.
    pub count: usize,
    /// The smallest workspace that gives this clustering.
    pub workspace_bytes: usize,
    /// The clusters found: fewer than asked for, if the kernel tells fewer groups apart.
    pub clusters: u32,
    /// Whether the eigenvectors converged.
    pub converged: bool,
    /// Whether their eigenvalues stand clear of the noise.
    pub stands_clear: bool,
}

/// The cluster of a new point.
#[repr(C)]
pub struct SneqAssignment {
    /// A label, as the clustered points have them.
    pub cluster: u8,
    /// From 0 to 100. It is low between two clusters, and for an outlier.
    pub confidence: u8,
}

/// The sign of each inner product: 1 bit a pair.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_sign() -> *const SneqKernel {
    const { &SneqKernel(|_| Kernel::sign()) }
}

/// -1, 0 or 1: 2 bits a pair, or less as it thins.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_binary() -> *const SneqKernel {
    const { &SneqKernel(Kernel::binary) }
}

/// 2, 3 or 4 `bits` a pair. Null for any other number.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_quantised(bits: u32) -> *const SneqKernel {
    match bits {
        2 => const { &SneqKernel(|cut| Kernel::quantised(2, cut)) },
        3 => const { &SneqKernel(|cut| Kernel::quantised(3, cut)) },
        4 => const { &SneqKernel(|cut| Kernel::quantised(4, cut)) },
        _ => ptr::null(),
    }
}

/// Only the large inner products, in 8 bits.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_sparse() -> *const SneqKernel {
    const { &SneqKernel(Kernel::sparse) }
}

/// Each point's ten nearest: 20 bytes a point.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_neighbours() -> *const SneqKernel {
    const { &SneqKernel(|_| Kernel::neighbours()) }
}

/// The inner products themselves, which are never stored.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_kernel_linear() -> *const SneqKernel {
    const { &SneqKernel(|_| Kernel::linear()) }
}

/// # Safety
///
/// The header's contract.
unsafe fn checked(settings: Option<&SneqSettings>) -> OrStatus<Settings> {
    let settings = settings.ok_or(SNEQ_ERROR_ARGUMENT)?;
    // SAFETY: a kernel that is not null is one of the statics above.
    let kernel = unsafe { settings.kernel.as_ref() }.ok_or(SNEQ_ERROR_ARGUMENT)?;
    let cut = match (settings.threshold, settings.density) {
        (0, 0) => Cut::Default,
        (threshold, 0) => Cut::Threshold(threshold),
        (0, density) => Cut::Density(density),
        _ => return Err(SNEQ_ERROR_ARGUMENT),
    };
    let plain = Settings::new(kernel.0(cut), settings.clusters as usize);
    Ok(plain.centre(!settings.no_centre).seed(settings.seed))
}

/// The workspace, at any alignment, that is enough for any `count` points of `dims` values, or 0 if the settings do
/// not suit them. The binary and sparse kernels often need less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_cluster_workspace_bytes(
    settings: Option<&SneqSettings>,
    count: usize,
    dims: usize,
) -> usize {
    // SAFETY: the header's contract.
    let settings = unsafe { checked(settings) }.ok();
    (settings.filter(|settings| settings.check(count, dims).is_ok()))
        .map_or(0, |settings| settings.workspace_bytes(count, dims))
}

/// Prepares to cluster `source`. The work is done by `sneq_cluster_step`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_cluster_start(
    clusterer: *mut SneqClusterer,
    settings: Option<&SneqSettings>,
    source: *mut SneqSource,
    workspace: *mut c_void,
    workspace_bytes: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(clusterer, || {
            let workspace = array_mut(workspace.cast(), workspace_bytes)?;
            Clusterer::new(checked(settings)?, points_of(source)?, workspace).map_err(of_clustering)
        })
    }
}

/// Does a bounded amount of work on the same `source`. Call it for as long as it gives SNEQ_UNFINISHED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_cluster_step(
    clusterer: *mut SneqClusterer,
    source: *mut SneqSource,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(
        || match unsafe { (*held(clusterer)?).step(points_of(source)?) } {
            Ok(Stage::Done) => Ok(()),
            Ok(_) => Err(SNEQ_UNFINISHED),
            Err(error) => Err(of_clustering(error)),
        },
    )
}

/// Gives the labels, once the steps are done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_cluster_result(
    clusterer: *const SneqClusterer,
    result: Option<&mut MaybeUninit<SneqClustering>>,
) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let clusterer = unsafe { &*held(clusterer)? };
        let summary = clusterer.summary().ok_or(SNEQ_UNFINISHED)?;
        let clustering = SneqClustering {
            labels: clusterer.labels().as_ptr(),
            count: clusterer.labels().len(),
            workspace_bytes: summary.workspace_bytes,
            clusters: summary.clusters as u32,
            converged: summary.converged,
            stands_clear: summary.stands_clear,
        };
        put(result, clustering)
    })
}

/// Labels point `index` of `new_points` with no refit. That is a second source, of the same kind as `source`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_cluster_assign(
    clusterer: *mut SneqClusterer,
    source: *mut SneqSource,
    new_points: *mut SneqSource,
    index: usize,
    assignment: Option<&mut MaybeUninit<SneqAssignment>>,
) -> SneqStatus {
    if source == new_points {
        return SNEQ_ERROR_ARGUMENT;
    }
    // SAFETY: the header's contract, and the sources are two.
    status(|| unsafe {
        let (source, new_points) = (points_of(source)?, points_of(new_points)?);
        let new = (*held(clusterer)?).assign(source, new_points, index);
        let new = new.map_err(of_clustering)?;
        let (cluster, confidence) = (new.cluster, new.confidence);
        put(
            assignment,
            SneqAssignment {
                cluster,
                confidence,
            },
        )
    })
}
