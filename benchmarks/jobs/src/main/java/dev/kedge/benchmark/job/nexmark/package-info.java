/** Nexmark's input and its list of queries, and the means by which the runner has an engine run them. */
@NullMarked
package dev.kedge.benchmark.job.nexmark;

import org.jspecify.annotations.NullMarked;
