package dev.kedge.internal.observe;

import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.spi.WaitingLetters;
import org.jspecify.annotations.Nullable;

/** What the endpoint repairs with. Each is null in an application that lacks the feature. */
public record Repairs(
        @Nullable WaitingLetters letters,
        @Nullable Reruns reruns,
        @Nullable StoredState state,
        @Nullable Resets resets) {}
