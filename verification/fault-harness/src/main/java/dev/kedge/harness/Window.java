package dev.kedge.harness;

import java.time.Instant;

/** One merchant's result for the minute from {@code start}. */
public record Window(Instant start, String merchantId, long gmv, long orders, long refunds) {}
