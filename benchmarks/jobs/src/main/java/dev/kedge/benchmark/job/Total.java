package dev.kedge.benchmark.job;

/** A result: the sum of the orders of one {@linkplain Order#pane pane}. It is published as JSON. */
public record Total(String pane, long total) {}
