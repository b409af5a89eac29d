package dev.belay;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Which operations to list. Immutable.
 *
 * @param states the states wanted; empty means all
 * @param tool only this tool's
 * @param tenant only this tenant's
 * @param owner only this owner's
 * @param search an exact operation id, operation key as {@link Operation#key()} shows it, or conversation id; or the short
 *     reference that a user was given, however it is cased and spaced
 * @param after where to go on from: a page's {@link Page#next()}
 * @param limit the page size, from 1 to 1,000; 100 by default
 * @param newestFirst whether the latest to be recorded comes first; by default the oldest does
 * @param principal only this principal's, in any tenant unless {@code tenant} is given
 */
public record OperationQuery(
        Set<OperationState> states,
        Optional<String> tool,
        Optional<String> tenant,
        Optional<String> owner,
        Optional<String> search,
        Optional<String> after,
        int limit,
        boolean newestFirst,
        Optional<String> principal) {
    public OperationQuery {
        states = Set.copyOf(states);
        if (limit < 1 || limit > 1000) {
            throw new IllegalArgumentException("limit must be from 1 to 1000, but is " + limit);
        }
    }

    /** A query for the operations of any principal. */
    public OperationQuery(
            Set<OperationState> states,
            Optional<String> tool,
            Optional<String> tenant,
            Optional<String> owner,
            Optional<String> search,
            Optional<String> after,
            int limit,
            boolean newestFirst) {
        this(states, tool, tenant, owner, search, after, limit, newestFirst, Optional.empty());
    }

    /** The first page of all operations, oldest first. */
    public static OperationQuery all() {
        Optional<String> any = Optional.empty();
        return new OperationQuery(Set.of(), any, any, any, any, any, 100, false);
    }

    public OperationQuery withStates(OperationState... states) {
        return new OperationQuery(
                Set.copyOf(List.of(states)), tool, tenant, owner, search, after, limit, newestFirst, principal);
    }

    public OperationQuery withTool(String tool) {
        return new OperationQuery(
                states, Optional.of(tool), tenant, owner, search, after, limit, newestFirst, principal);
    }

    public OperationQuery withTenant(String tenant) {
        return new OperationQuery(
                states, tool, Optional.of(tenant), owner, search, after, limit, newestFirst, principal);
    }

    public OperationQuery withPrincipal(String principal) {
        return new OperationQuery(
                states, tool, tenant, owner, search, after, limit, newestFirst, Optional.of(principal));
    }

    public OperationQuery withOwner(String owner) {
        return new OperationQuery(
                states, tool, tenant, Optional.of(owner), search, after, limit, newestFirst, principal);
    }

    public OperationQuery withSearch(String search) {
        return new OperationQuery(
                states, tool, tenant, owner, Optional.of(search), after, limit, newestFirst, principal);
    }

    public OperationQuery withAfter(String after) {
        return new OperationQuery(
                states, tool, tenant, owner, search, Optional.of(after), limit, newestFirst, principal);
    }

    public OperationQuery withLimit(int limit) {
        return new OperationQuery(states, tool, tenant, owner, search, after, limit, newestFirst, principal);
    }

    public OperationQuery withNewestFirst(boolean newestFirst) {
        return new OperationQuery(states, tool, tenant, owner, search, after, limit, newestFirst, principal);
    }
}
