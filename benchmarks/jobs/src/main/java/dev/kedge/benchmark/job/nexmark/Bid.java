package dev.kedge.benchmark.job.nexmark;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** The price is in cents, and the time in milliseconds of the epoch. */
public record Bid(long auction, long bidder, long price, String channel, String url, long dateTime, String extra) {

    public LocalDate day() {
        return LocalDate.ofInstant(Instant.ofEpochMilli(dateTime), ZoneOffset.UTC);
    }
}
