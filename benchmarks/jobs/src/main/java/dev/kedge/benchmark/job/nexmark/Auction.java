package dev.kedge.benchmark.job.nexmark;

/** An item that takes bids from {@code dateTime} to {@code expires}, both included, in milliseconds of the epoch. */
public record Auction(
        long id,
        String itemName,
        String description,
        long initialBid,
        long reserve,
        long dateTime,
        long expires,
        long seller,
        long category,
        String extra) {

    public boolean isOpenAt(long time) {
        return dateTime <= time && time <= expires;
    }
}
