package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.kafka.ListenerSettings;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.validation.BeanPropertyBindingResult;
import org.springframework.validation.Errors;
import org.springframework.validation.FieldError;
import org.springframework.validation.SmartValidator;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.ValidationAnnotationUtils;

/** What {@code @Valid} or {@code @Validated} on a {@code @Read} method's payload asks for. */
final class PayloadValidation {

    private static final int MOST_NAMED = 10;

    private final Validator validator;
    private final Object[] groups;

    private PayloadValidation(Validator validator, Object[] groups) {
        this.validator = validator;
        this.groups = groups;
    }

    static @Nullable PayloadValidation of(RecordReader.Takes takes, ListenerSettings listeners) {
        Object[] groups = Arrays.stream(takes.payload().getParameterAnnotations())
                .map(ValidationAnnotationUtils::determineValidationHints)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (groups == null) {
            return null;
        }
        Validator validator = listeners.validator().orElse(null);
        if (validator == null) {
            listeners
                    .warnings()
                    .add(takes.where() + ": nothing validates its payload, because the application has no Validator"
                            + " bean, or several and no primary one. Add spring-boot-starter-validation.");
            return null;
        }
        return new PayloadValidation(validator, groups);
    }

    void check(Object payload) {
        Errors errors = new BeanPropertyBindingResult(payload, "value");
        if (groups.length > 0 && validator instanceof SmartValidator smart) {
            smart.validate(payload, errors, groups);
        } else {
            validator.validate(payload, errors);
        }
        if (errors.hasErrors()) {
            throw new NonRetryableException(errors.getAllErrors().stream()
                    .map(error -> (error instanceof FieldError field ? "'" + field.getField() + "' " : "")
                            + Objects.requireNonNullElse(error.getDefaultMessage(), String.valueOf(error.getCode())))
                    .sorted()
                    .limit(MOST_NAMED)
                    .collect(Collectors.joining("; ", "The value is not valid: ", "")));
        }
    }
}
