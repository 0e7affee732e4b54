package dev.kedge.benchmark.job.nexmark;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/** A record of the topic. It has one of the three, or none if it only tells the time. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Event(
        @Nullable Person person,
        @Nullable Auction auction,
        @Nullable Bid bid) {}
