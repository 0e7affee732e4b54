package dev.kedge.benchmark.job.nexmark;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The fixed table that query 13 looks bids up in. */
public final class SideInput {

    public static final int ROWS = 10_000;

    private SideInput() {}

    public static Map<Long, String> load() {
        return LongStream.range(0, ROWS).boxed().collect(Collectors.toUnmodifiableMap(key -> key, key -> "lot-" + key));
    }
}
