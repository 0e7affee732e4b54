package dev.kedge.benchmark.job;

/** A job in which each JSON order is published as a {@link Receipt}, once and in the order of its key. */
public interface Transformation extends Job {

    /** The application's own code. Any thread. */
    Receipt transform(Order order);
}
