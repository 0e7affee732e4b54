package dev.kedge.benchmark.job.nexmark;

/** Someone who has just registered. The time is in milliseconds of the epoch. */
public record Person(
        long id,
        String name,
        String emailAddress,
        String creditCard,
        String city,
        String state,
        long dateTime,
        String extra) {}
