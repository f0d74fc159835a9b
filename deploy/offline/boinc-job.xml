<!-- This is the job.xml for BOINC's wrapper. The application's files are the wrapper, this file,
     `compute`, and the tarball under the name divvy.tar.gz. Set copy_file on `compute`, the
     tarball, the input task.unit and the output task.result. -->
<job_desc>
    <task>
        <application>compute</application>
        <command_line>divvy.tar.gz task.unit --device gpu:$GPU_DEVICE_NUM</command_line>
        <checkpoint_filename>task.result</checkpoint_filename>
    </task>
</job_desc>
