package backend

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// EmptyPools returns a pool for each config file, with the accounts and no ads. An empty name stands for the default policy.
func (l *Local) EmptyPools(configFiles []string, tick time.Duration) ([]*matchmaker.Pool, error) {
	accounts, err := l.Loader.Load(l.AccountFiles)
	if err != nil {
		return nil, err
	}
	pools := make([]*matchmaker.Pool, len(configFiles))
	for i, file := range configFiles {
		one := Local{Loader: l.Loader, ConfigFile: file, Now: l.Now}
		if one.config, err = one.loadConfig(); err != nil {
			return nil, err
		}
		one.config.Tick = tick
		if one.pool, err = matchmaker.New(one.config); err != nil {
			return nil, err
		}
		if err := one.setAccounts(accounts); err != nil {
			return nil, err
		}
		pools[i] = one.pool
	}
	return pools, nil
}
