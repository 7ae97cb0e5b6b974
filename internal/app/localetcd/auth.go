package localetcd

import (
	"context"
	"errors"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Password is that of the users that [EnableAuth] adds.
const Password = "password"

// EnableAuth adds the user root, and a user named after a pool who may touch that pool's
// keys and nothing else, as docs/replicas.md has it. Then it turns authentication on.
func EnableAuth(ctx context.Context, etcd *clientv3.Client, pool string) error {
	for _, name := range []string{"root", pool} {
		_, err1 := etcd.UserAdd(ctx, name, Password)
		_, err2 := etcd.RoleAdd(ctx, name)
		_, err3 := etcd.UserGrantRole(ctx, name, name)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
	}
	keys := "/symmatch/" + pool + "/"
	if _, err := etcd.RoleGrantPermission(ctx, pool, keys, clientv3.GetPrefixRangeEnd(keys), clientv3.PermissionType(clientv3.PermReadWrite)); err != nil {
		return err
	}
	_, err := etcd.AuthEnable(ctx)
	return err
}
