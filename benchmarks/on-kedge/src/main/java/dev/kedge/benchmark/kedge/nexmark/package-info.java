/** Nexmark's queries on Kedge. A result that replaces an earlier one has a {@code version}, since after a crash a topic's last record for a key need not be its newest. */
@NullMarked
package dev.kedge.benchmark.kedge.nexmark;

import org.jspecify.annotations.NullMarked;
