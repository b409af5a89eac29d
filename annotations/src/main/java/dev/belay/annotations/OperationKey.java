package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the parameters that name the business action, such as the id of the return being refunded. The tool then runs
 * once for each tenant and key, in any conversation and however the other arguments are worded.
 *
 * <p>A call with the same key and equal arguments is that operation. Another conversation gets its status but not its
 * output. A call with other arguments is blocked with {@code KEY_MISMATCH} if the operation may have been applied.
 * Otherwise it makes a new operation, which inherits neither the id nor the approval. Another principal's call is
 * blocked with {@code CONFLICT} and learns nothing of the operation, unless that has failed.
 *
 * <p>The parameter must be required, and a blank key is refused. It may not be on a read or a naturally idempotent
 * tool.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface OperationKey {}
