/** The jobs with state, on Apache Flink's DataStream API. */
@NullMarked
package dev.kedge.benchmark.flink;

import org.jspecify.annotations.NullMarked;
