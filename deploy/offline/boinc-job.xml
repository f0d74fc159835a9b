<!-- job.xml for BOINC's wrapper. The application's files are the wrapper, this, `compute` and the
     tarball as divvy.tar.gz. Those last two, the input task.unit and the output task.result all
     need copy_file. -->
<job_desc>
    <task>
        <application>compute</application>
        <command_line>divvy.tar.gz task.unit --device gpu:$GPU_DEVICE_NUM</command_line>
        <checkpoint_filename>task.result</checkpoint_filename>
    </task>
</job_desc>
