from rl_glue import RLGlue as RLGlue
